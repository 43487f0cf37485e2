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

// ONNX Runtime puts a word before the name of a product that it has fused. It names a node in
// blocks of channels after its last output, so only a bias may still say which conv it was.
std::string name_before_optimizing(const Node& node) {
  constexpr std::string_view kFused = "fused ";
  constexpr std::string_view kBias = ".bias";
  if (node.name.starts_with(kFused)) return node.name.substr(kFused.size());
  if (!node.name.ends_with("_nchwc")) return node.name;
  if (node.inputs.size() > 2 && node.inputs[2].ends_with(kBias)) {
    return node.inputs[2].substr(0, node.inputs[2].size() - kBias.size()) + "/" + node.type;
  }
  return node.name.substr(0, node.name.rfind('/') + 1) + node.type;
}

}  // namespace

NodeName name_node(const Node& node) {
  const std::string given = name_before_optimizing(node);
  const Parts scopes = modules_noted(node, "name_scopes");
  const Parts classes = modules_noted(node, "class_hierarchy");
  std::string path = scopes.empty() ? path_in(given) : scopes.back();
  // A conv that a norm was folded into has the norm's place, but still its own weights' name.
  constexpr std::string_view kWeights = ".weight";
  if (!classes.empty() && classes.back().find("BatchNorm") != std::string::npos &&
      node.inputs.size() > 1 && node.inputs[1].ends_with(kWeights)) {
    path = node.inputs[1].substr(0, node.inputs[1].size() - kWeights.size());
  }
  const std::string own = given.empty() ? node.outputs.front() : given.substr(given.rfind('/') + 1);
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
