#include "importers/networks/imported_network.h"

#include <yaml-cpp/yaml.h>

#include "layers/text.h"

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
  } else {
    out << value.text();
  }
}

std::string one_line_of(const Value& value) {
  YAML::Emitter out;
  emit(out, value);
  return out.c_str();
}

void move_to(const std::string& place, yaml::Node& node) {
  node.place = place;
  for (yaml::Node& child : node.children) move_to(place, child);
}

}  // namespace

std::string ImportedNetwork::yaml_text() const {
  std::string text =
      "# " + on_one_line(comment) + "\nformat: 1\nname: " + one_line_of(name) + "\nlayers:\n";
  for (const Entry& entry : entries) {
    text += "  - " + one_line_of(entry.keys) +
            (entry.comment.empty() ? "" : "  # " + entry.comment) + "\n";
  }
  return text;
}

yaml::Node ImportedNetwork::document() const {
  const std::string& first_place = entries.at(0).place;
  yaml::Node root = yaml::parse(yaml_text(), first_place);
  move_to(first_place.substr(0, first_place.rfind(':')), root);
  std::vector<yaml::Node>& layers = root.children.back().children;
  for (std::size_t i = 0; i < layers.size(); ++i) move_to(entries.at(i).place, layers[i]);
  return root;
}

std::string as_literal(const std::string& text) { return replace_all(text, "$", "$$"); }

}  // namespace layer_bench
