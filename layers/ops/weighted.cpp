#include "layers/ops/weighted.h"

#include "layers/ops/op_table.h"

namespace layer_bench {

void WeightedOp::add_weights(Shape shape, std::int64_t channels, std::int64_t fan_in,
                             std::int64_t rows) {
  add_input(form_.second_factor(std::move(shape), fan_in, Role::kParameter));
  if (has_bias_) add_input(form_.bias(channels));
  for (const Operand& scales : form_.scale_operands(rows, channels, fan_in)) add_input(scales);
}

Cost WeightedOp::cost_with_macs(std::int64_t macs) const {
  Cost cost = cost_with_flops(checked_add(checked_multiply(2, macs), bias_adds()));
  cost.macs = macs;
  return cost;
}

Expected WeightedOp::finished(Expected sum, const InputValues& values, std::int64_t channel,
                              std::int64_t row) const {
  sum = form_.scaled(sum, *this, values, row, channel);
  sum.add(has_bias_ ? values.at(2, channel) : 0);
  return sum;
}

std::shared_ptr<const WeightedOp> remade(const WeightedOp& op, const TensorSpec& data,
                                         Record changes) {
  append(changes, op.attributes());
  return std::dynamic_pointer_cast<const WeightedOp>(
      find_op_kind(op.name()).make({{data}}, Attributes(changes)));
}

}  // namespace layer_bench
