#include "layers/network.h"

namespace layer_bench {
namespace {

template <class Tensor>
List shapes_of(const std::vector<Tensor>& tensors) {
  List shapes;
  for (const TensorSpec& tensor : tensors) shapes.emplace_back(tensor.shape);
  return shapes;
}

}  // namespace

Record describe_layer(const Layer& layer) {
  const Op& op = *layer.op;
  const Cost cost = op.cost();
  return {{"name", layer.name},
          {"op", op.name()},
          {"module", layer.module},
          {"input_shapes", shapes_of(op.inputs())},
          {"output_shapes", shapes_of(op.outputs())},
          {"attributes", op.attributes()},
          {"params", cost.params},
          {"macs", cost.macs},
          {"flops", cost.flops},
          {"bytes", cost.bytes()},
          {"source_name", layer.source_name.empty() ? Value() : Value(layer.source_name)}};
}

}  // namespace layer_bench
