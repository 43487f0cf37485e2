#include "layers/network.h"

#include <algorithm>

namespace layer_bench {
namespace {

template <class Tensor>
List shapes_of(const std::vector<Tensor>& tensors) {
  List shapes;
  for (const TensorSpec& tensor : tensors) shapes.emplace_back(tensor.shape);
  return shapes;
}

}  // namespace

std::string Layer::output_name(std::size_t output) const {
  if (!parts.empty()) return parts.back().name;
  return op->outputs().size() == 1 ? name : name + "." + std::to_string(output);
}

std::vector<std::string> Layer::names_of_parts() const {
  std::vector<std::string> names;
  for (const Layer& part : parts) {
    if (part.parts.empty()) names.push_back(part.name);
    std::ranges::move(part.names_of_parts(), std::back_inserter(names));
  }
  return names;
}

Record describe_layer(const Layer& layer) {
  const Op& op = *layer.op;
  const Cost cost = op.cost();
  const auto if_known = [&](std::int64_t count) {
    return op.has_known_cost() ? Value(count) : Value();
  };
  return {{"name", layer.name},
          {"op", op.name()},
          {"module", layer.module},
          {"input_shapes", shapes_of(op.inputs())},
          {"output_shapes", shapes_of(op.outputs())},
          {"attributes", op.attributes()},
          {"params", if_known(cost.params)},
          {"macs", if_known(cost.macs)},
          {"flops", if_known(cost.flops)},
          {"bytes", if_known(cost.bytes())},
          {"source_name", layer.source_name.empty() ? Value() : Value(layer.source_name)},
          {"calls", layer.calls}};
}

std::set<std::string> decided_tensors(const Network& network) {
  std::set<std::string> decided;
  const auto is_decided = [&](const std::string& name) { return decided.contains(name); };
  for (const Layer& layer : network.layers) {
    if (!layer.op->is_decision() && std::ranges::none_of(layer.from, is_decided)) continue;
    for (std::size_t i = 0; i < layer.op->outputs().size(); ++i) {
      decided.insert(layer.output_name(i));
    }
  }
  return decided;
}

std::int64_t count_missing(std::span<const Layer> layers) {
  return std::ranges::count_if(layers,
                               [](const Layer& layer) { return !layer.op->why_missing().empty(); });
}

}  // namespace layer_bench
