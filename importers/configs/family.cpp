#include "importers/configs/family.h"

#include <algorithm>
#include <regex>

#include "layers/modules.h"
#include "layers/yaml/document.h"
#include "support/text.h"

namespace layer_bench::configs {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

Value text_tree_of(const Node& node) {
  if (node.kind == Node::Kind::kEmpty) return {};
  if (node.kind == Node::Kind::kScalar) return node.text;
  List items;
  Record fields;
  for (const Node& child : node.children) {
    fields.emplace_back(child.key, items.emplace_back(text_tree_of(child)));
  }
  return node.kind == Node::Kind::kList ? Value(items) : Value(fields);
}

// It keeps the place of one that it replaces.
void put(Record& record, const std::string& key, const Value& value) {
  const auto found = std::ranges::find(record, key, &Record::value_type::first);
  if (found == record.end()) {
    record.emplace_back(key, value);
  } else {
    found->second = value;
  }
}

// The entries of a map replace those of the same keys. Refusals and remarks add up.
Value merged(const Value& base, const Node& own) {
  if (own.kind == Node::Kind::kMap) {
    Record fields = base.fields();
    for (const Node& entry : own.children) put(fields, entry.key, text_tree_of(entry));
    return fields;
  }
  if (own.key != "refuse" && own.key != "remarks") return text_tree_of(own);
  List items = base.items();
  for (const Node& item : own.items()) items.push_back(text_tree_of(item));
  return items;
}

// `begun` are the files that extend this one, so that a user's may extend the shipped one of its
// name.
std::optional<Family> read_family(const std::string& name, const fs::path& folder,
                                  std::set<fs::path> begun) {
  std::error_code ignored;
  fs::path path = folder / (name + ".yaml");
  if (!fs::is_regular_file(path, ignored) || begun.contains(path)) {
    path = shipped_folder() / "families" / (name + ".yaml");
  }
  if (name.find('/') != std::string::npos || !fs::is_regular_file(path, ignored) ||
      !begun.insert(path).second) {
    return std::nullopt;
  }
  const Node root = yaml::parse_file(path);
  // A network that `import` wrote may have a family's name too.
  if (root.find("config") == nullptr && root.find("extends") == nullptr) {
    return read_family(name, folder, begun);
  }
  root.expect_format("1");
  Family family;
  if (const Node* base = root.find("extends")) {
    const std::optional<Family> found = read_family(base->scalar(), folder, begun);
    if (!found) base->fail(unknown_word("family to extend", base->text, family_names()));
    family = *found;
  }
  for (const Node& section : root.entries()) {
    if (section.key == "format" || section.key == "extends") continue;
    if (section.key != "config" && section.key != "params") {
      put(family.rest, section.key, merged(value_of(family.rest, section.key), section));
      continue;
    }
    for (const Node& param : section.entries()) {
      put(family.params, param.key, text_tree_of(param));
      family.config_keys.erase(param.key);
      if (section.key == "config") family.config_keys.insert(param.key);
    }
  }
  return family;
}

}  // namespace

std::optional<Family> Family::find(const std::string& model_type, const fs::path& folder) {
  return read_family(model_type, folder, {});
}

// A circle is left for the network's reader to name.
Record Family::ordered_params() const {
  static const std::regex variable(R"(\$\{?(\w+))");
  Record ordered;
  std::set<std::string> begun;
  const auto add = [&](const auto& self, const std::string& key) -> void {
    const Value* value = find_field(params, key);
    if (value == nullptr || !begun.insert(key).second) return;
    const std::string text = value->text();
    for (std::sregex_iterator use(text.begin(), text.end(), variable);
         use != std::sregex_iterator(); ++use) {
      self(self, use->str(1));
    }
    ordered.emplace_back(key, *value);
  };
  for (const auto& param : params) add(add, param.first);
  return ordered;
}

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(shipped_folder() / "families")) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace layer_bench::configs
