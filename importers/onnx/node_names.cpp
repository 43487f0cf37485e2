#include "importers/onnx/node_names.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace layer_bench::onnx {
namespace {

using Parts = std::vector<std::string>;

// Of a Python list of strings, as PyTorch's exporter notes them. The last is the operator's own.
Parts modules_noted(const Node& node, const std::string& key) {
  const auto found = node.metadata.find("pkg.torch.onnx." + key);
  if (found == node.metadata.end()) return {};
  const Parts pieces = parts_of(found->second, '\'');
  Parts items;
  for (std::size_t i = 1; i + 2 < pieces.size(); i += 2) items.push_back(pieces[i]);
  return items;
}

// "/layer1/layer1.0/conv1/Conv" gives "layer1.0.conv1": a container's children repeat its name.
std::string path_in(const std::string& name) {
  Parts parts = parts_of(name, '/');
  std::erase(parts, "");
  Parts path;
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    if (!parts[i + 1].starts_with(parts[i] + ".")) path.push_back(parts[i]);
  }
  return join(path, ".");
}

std::string module_of(const std::string& path) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const Parts parts = parts_of(path, '.');
  auto last = std::ranges::find_if(
      parts, [&](const std::string& part) { return !part.empty() && is_digit(part.back()); });
  if (last == parts.end()) return parts.empty() ? "" : parts.front();
  const bool is_list =
      !is_digit(last->front()) && last + 1 != parts.end() && std::ranges::all_of(last[1], is_digit);
  return join({parts.begin(), last + (is_list ? 2 : 1)}, ".");
}

}  // namespace

NodeName name_node(const Node& node) {
  const Parts scopes = modules_noted(node, "name_scopes");
  const Parts classes = modules_noted(node, "class_hierarchy");
  std::string path = scopes.empty() ? path_in(node.name) : scopes.back();
  // A conv that a norm was folded into has the norm's place, but still its own weights' name.
  constexpr std::string_view kWeights = ".weight";
  if (!classes.empty() && classes.back().find("BatchNorm") != std::string::npos &&
      node.inputs.size() > 1 && node.inputs[1].ends_with(kWeights)) {
    path = node.inputs[1].substr(0, node.inputs[1].size() - kWeights.size());
  }
  const std::string own =
      node.name.empty() ? node.outputs.front() : node.name.substr(node.name.rfind('/') + 1);
  if (path.empty()) return {.name = own.empty() ? node.type : own};

  NodeName name{.name = path + "." + (scopes.empty() && !own.empty() ? own : node.type),
                .module = module_of(path)};
  const auto depth =
      static_cast<std::size_t>(std::ranges::find(scopes, name.module) - scopes.begin());
  if (depth < classes.size()) {
    name.module_type = classes[depth].substr(classes[depth].rfind('.') + 1);
  }
  return name;
}

}  // namespace layer_bench::onnx
