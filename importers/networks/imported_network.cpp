#include "importers/networks/imported_network.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

void emit(YAML::Emitter& out, const Value& value) {
  if (value.as<List>() != nullptr) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Value& item : value.items()) emit(out, item);
    out << YAML::EndSeq;
  } else if (value.as<Record>() != nullptr) {
    out << YAML::Flow << YAML::BeginMap;
    for (const auto& [key, field] : value.fields()) {
      emit(out << YAML::Key << key << YAML::Value, field);
    }
    out << YAML::EndMap;
  } else if (value.is_unknown()) {
    out << YAML::Null;
  } else {
    out << value.text();
  }
}

std::string one_line_of(const Value& value) {
  YAML::Emitter out;
  emit(out, value);
  return out.c_str();
}

// A map has a line for each field, down to `depth` levels, and a list of maps one for each of
// those.
std::string lines_of(const std::string& key, const Value& value, const std::string& indent,
                     int depth) {
  std::string text = indent + one_line_of(key) + ":";
  if (!value.items().empty() && value.items()[0].as<Record>() != nullptr) {
    for (const Value& item : value.items()) text += "\n" + indent + "  - " + one_line_of(item);
    return text + "\n";
  }
  if (value.fields().empty() || depth == 0) return text + " " + one_line_of(value) + "\n";
  text += "\n";
  for (const auto& [field, part] : value.fields()) {
    text += lines_of(field, part, indent + "  ", depth - 1);
  }
  return text;
}

void move_to(const std::string& place, yaml::Node& node) {
  node.place = place;
  for (yaml::Node& child : node.children) move_to(place, child);
}

}  // namespace

std::string ImportedNetwork::yaml_text() const {
  std::string text = "# " + on_one_line(comment) + "\n";
  for (const std::string& note : notes) text += "# Note: " + on_one_line(note) + ".\n";
  text += "format: 1\nname: " + one_line_of(name) + "\n";
  for (const auto& [key, value] : header) {
    if (value != Value(Record())) {
      text += lines_of(key, value, "", key == "blocks" || key == "choices" ? 2 : 1);
    }
  }
  text += "layers:\n";
  for (const Entry& entry : entries) {
    text += "  - " + one_line_of(entry.keys) +
            (entry.comment.empty() ? "" : "  # " + entry.comment) + "\n";
  }
  return text;
}

yaml::Node ImportedNetwork::document() const {
  yaml::Node root = yaml::parse(yaml_text(), origin);
  move_to(origin, root);
  std::vector<yaml::Node>& layers = root.children.back().children;
  for (std::size_t i = 0; i < layers.size(); ++i) move_to(entries.at(i).place, layers[i]);
  return root;
}

void ImportedNetwork::declare(const Record& params) {
  Record others = params;
  std::erase_if(others, [](const auto& param) { return param.first == "batch"; });
  header.insert(header.begin(), {"params", others});
  const Value* batch = find_field(params, "batch");
  if (batch != nullptr && *batch != 1) header.insert(header.begin(), {"batch", *batch});
}

std::string as_literal(const std::string& text) { return replace_all(text, "$", "$$"); }

std::string usable_name(const std::string& text) {
  std::string name(trimmed(on_one_line(replace_all(decoded(text), kUnreadable, "_"))));
  std::ranges::replace(name, '/', '.');
  std::ranges::replace_if(name, [](char c) { return c == '*' || c == '$'; }, '_');
  name.erase(0, name.find_first_not_of('.'));
  return name.empty() ? "unnamed" : name;
}

bool is_all(const Shape& values, std::int64_t value) {
  return std::ranges::count(values, value) == std::ssize(values);
}

Value compact(const Shape& values) {
  return !values.empty() && is_all(values, values[0]) ? Value(values[0]) : Value(values);
}

}  // namespace layer_bench
