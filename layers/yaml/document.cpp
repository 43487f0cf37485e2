#include "layers/yaml/document.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "layers/spellings.h"
#include "layers/yaml/limits.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench::yaml {
namespace {

bool is_digits(std::string_view text, std::size_t fewest, std::size_t most) {
  return text.size() >= fewest && text.size() <= most &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

class Converter {
 public:
  explicit Converter(std::string origin) : origin_(std::move(origin)) {}

  std::string place(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", origin_, std::max(mark.line, 0) + 1);
  }

  Node convert(const YAML::Node& source, int depth) const {
    Node node{.place = place(source.Mark())};
    if (depth > kMaxDepth) node.fail(fmt::format("nested more than {} deep", kMaxDepth));
    if (source.IsScalar()) {
      node.kind = Node::Kind::kScalar;
      node.text = source.Scalar();
      node.is_quoted = source.Tag() == "!";
    } else if (source.IsSequence()) {
      node.kind = Node::Kind::kList;
      for (const YAML::Node& item : source) node.children.push_back(convert(item, depth + 1));
      if (source.Style() == YAML::EmitterStyle::Flow) {
        node.blame([&] { refuse_grouped_digits(scalars_as_typed(source)); });
      }
    } else if (source.IsMap()) {
      node.kind = Node::Kind::kMap;
      node.children = convert_entries(source, depth + 1);
    }
    return node;
  }

 private:
  // With a space after each comma that had one.
  static std::string scalars_as_typed(const YAML::Node& list) {
    std::string text;
    std::int64_t end = 0;
    for (const YAML::Node& item : list) {
      if (!text.empty()) text += item.Mark().pos == end + 1 ? "," : ", ";
      const bool is_plain = item.IsScalar() && item.Tag() != "!";
      text += is_plain ? item.Scalar() : "_";
      end = item.Mark().pos + std::ssize(item.Scalar());
    }
    return text;
  }

  std::vector<Node> convert_entries(const YAML::Node& map, int depth) const {
    std::vector<Node> entries;
    std::map<std::string, int> first_lines;
    for (const auto& pair : map) {
      Node entry = convert(pair.second, depth);
      entry.place = place(pair.first.Mark());
      if (!pair.first.IsScalar()) entry.fail("a key must be a word");
      entry.key = pair.first.Scalar();
      if (entry.kind == Node::Kind::kEmpty && !entries.empty() && is_digits(entry.key, 3, 3) &&
          is_digits(entries.back().text, 1, 3)) {
        entry.fail(fmt::format("write {0},{1} as {0}{1}", entries.back().text, entry.key));
      }
      if (!entry.is_quoted && entry.text.starts_with('(') &&
          entry.text.find(')') == std::string::npos && map.Style() == YAML::EmitterStyle::Flow) {
        entry.fail("inside {}, write a tuple as a list: [3, 3]");
      }
      const auto [first, is_new] = first_lines.emplace(entry.key, pair.first.Mark().line + 1);
      if (!is_new) {
        entry.fail(fmt::format("duplicate key '{}', first on line {}", entry.key, first->second));
      }
      entries.push_back(std::move(entry));
    }
    return with_merges(std::move(entries));
  }

  // YAML's `<<: *other` adds the keys that the map lacks.
  static std::vector<Node> with_merges(std::vector<Node> entries) {
    const auto found = std::ranges::find(entries, "<<", &Node::key);
    if (found == entries.end()) return entries;
    const Node merge = std::move(*found);
    entries.erase(found);
    for (const Node& other :
         merge.kind == Node::Kind::kList ? merge.children : std::vector{merge}) {
      for (const Node& entry : other.entries()) {
        if (std::ranges::count(entries, entry.key, &Node::key) == 0) entries.push_back(entry);
      }
    }
    return entries;
  }

  std::string origin_;
};

void expect(const Node& node, bool holds, std::string_view what) {
  if (holds) return;
  const std::string subject = node.key.empty() ? "this" : "'" + node.key + "'";
  const std::string found = node.text.empty() ? "" : fmt::format(", not '{:.40}'", node.text);
  node.fail(fmt::format("{} must be {}{}", subject, what, found));
}

// The parser's own words rarely name these slips.
std::string likely_cause(const std::string& text, int line_number) {
  std::istringstream lines(text);
  std::string line;
  for (int i = 0; i <= line_number; ++i) std::getline(lines, line);
  if (line.find('\t') < line.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  if (line.starts_with("```")) return "; remove the Markdown fence";
  if (line.find("${") != std::string::npos) return "; put quotes around a value with ${...}";
  if (const std::size_t at = text.find("\u00a0"); at != std::string::npos) {
    return fmt::format("; line {} has a no-break space",
                       1 + std::ranges::count(text.substr(0, at), '\n'));
  }
  return "";
}

}  // namespace

const Node* Node::find(std::string_view wanted) const {
  const auto found = std::ranges::find(entries(), wanted, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view wanted) {
  return const_cast<Node*>(std::as_const(*this).find(wanted));
}

const Node& Node::at(std::string_view wanted) const {
  const Node* node = find(wanted);
  if (node == nullptr) fail("'" + std::string(wanted) + "' is missing");
  return *node;
}

const std::string& Node::scalar() const {
  expect(*this, kind == Kind::kScalar, "a single value");
  return text;
}

const std::vector<Node>& Node::items() const {
  expect(*this, kind == Kind::kList || kind == Kind::kEmpty, "a list");
  return children;
}

const std::vector<Node>& Node::entries() const {
  expect(*this, kind == Kind::kMap || kind == Kind::kEmpty, "a map of 'key: value' pairs");
  return children;
}

const std::vector<Node>& Node::entries_under(std::string_view wanted) const {
  static const std::vector<Node> none;
  const Node* map = find(wanted);
  return map == nullptr ? none : map->entries();
}

void Node::expect_format(std::string_view version) const {
  const Node* format = find("format");
  if (format == nullptr || format->scalar() == version) return;
  format->fail(fmt::format("the file has format {}, but this layer_bench reads format {}",
                           format->text, version));
}

void Node::respell_keys(const std::vector<std::string>& keys) {
  if (entries().empty()) return;
  for (Node& entry : children) {
    const std::string usual = respelled(entry.key, keys);
    if (usual != entry.key && find(usual) != nullptr) {
      entry.fail(fmt::format("'{}' means '{}', which is given already", entry.key, usual));
    }
    entry.key = usual;
  }
}

void Node::allow_only(const std::vector<std::string>& keys, std::string_view kind_of_key) const {
  for (const Node& entry : entries()) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    if (entry.key.find(':') != std::string::npos) {
      entry.fail(fmt::format("'{}' needs a space after its colon", entry.key));
    }
    entry.fail(unknown_word(kind_of_key, entry.key, keys));
  }
}

void Node::fail(const std::string& cause) const { throw LocatedError(place + ": " + cause); }

void refuse_grouped_digits(std::string_view list) {
  const std::vector<std::string> items = parts_of(list, ',');
  std::string doubtful;
  bool is_certain = false;
  bool has_spaces = false;
  bool has_other_tight_commas = false;
  for (std::size_t i = 1; i < items.size() && !is_certain; ++i) {
    const std::string_view before = trimmed(items[i - 1]);
    const std::string after = without_trailing_spaces(items[i]);
    is_certain = is_digits(before, 1, 3) && !before.starts_with('0') && is_digits(after, 3, 3) &&
                 after.starts_with('0');
    if (is_certain || (is_digits(before, 1, 3) && is_digits(after, 3, 3) && before != after)) {
      doubtful = fmt::format("{},{}", before, after);
    } else {
      (after.starts_with(' ') ? has_spaces : has_other_tight_commas) = true;
    }
  }
  if (!is_certain && (doubtful.empty() || !has_spaces || has_other_tight_commas)) return;
  throw InputError(
      fmt::format("{} could be one number or two; write {}, or put a space after the comma",
                  doubtful, replace_all(doubtful, ",", "")));
}

Node parse(const std::string& written, const std::string& origin) {
  const std::string text = decoded(written);  // options and imported names come as bytes
  const Converter converter(origin);
  try {
    check_expansion(text, origin);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      converter.convert(documents[1], 0)
          .fail("a second YAML document starts here; give one a file");
    }
    return converter.convert(documents.empty() ? YAML::Node() : documents.front(), 0);
  } catch (const YAML::DeepRecursion& error) {
    throw LocatedError(
        fmt::format("{}: nested more than {} deep", converter.place(error.mark), kMaxDepth));
  } catch (const YAML::Exception& error) {
    throw LocatedError(fmt::format("{}: not valid YAML at column {}: {}{}",
                                   converter.place(error.mark), error.mark.column + 1, error.msg,
                                   likely_cause(text, error.mark.line)));
  }
}

Node parse_file(const std::string& path) {
  return parse(read_text_file(path, kMaxTextBytes), path);
}

}  // namespace layer_bench::yaml
