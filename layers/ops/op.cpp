#include "layers/ops/op.h"

namespace layer_bench {

std::string Op::signature() const {
  std::string signature = name() + Value(attributes()).text();
  for (const Operand& operand : inputs_) {
    signature += " " + name_of(operand.dtype) + ":" + shape_text(operand.shape);
  }
  return signature;
}

void Op::add_weights(Shape shape, std::int64_t fan_in) {
  const double bound = std::sqrt(3.0 / static_cast<double>(fan_in));
  add_input({{std::move(shape), dtype()}, Role::kParameter, -bound, bound});
}

Cost Op::cost_with_flops(std::int64_t flops) const {
  Cost cost{.flops = flops, .needed_flops = flops};
  for (const Operand& operand : inputs_) {
    cost.read_bytes = checked_add(cost.read_bytes, operand.bytes());
    if (operand.role == Role::kParameter) cost.params += operand.elements();
  }
  for (const TensorSpec& tensor : outputs_) {
    cost.write_bytes = checked_add(cost.write_bytes, tensor.bytes());
  }
  cost.needed_bytes = cost.bytes();
  return cost;
}

}  // namespace layer_bench
