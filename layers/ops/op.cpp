#include "layers/ops/op.h"

#include <fmt/format.h>

#include "support/errors.h"

namespace layer_bench {

std::string Op::signature() const {
  std::string signature = name() + Value(attributes()).text();
  for (const Operand& operand : inputs_) {
    signature += " " + name_of(operand.dtype) + ":" + shape_text(operand.shape);
  }
  return signature;
}

ExpectedElements Op::references(const InputValues& values, std::size_t output,
                                std::span<const std::int64_t> sampled) const {
  ExpectedElements elements;
  for (const std::int64_t offset : sampled) {
    elements[offset] = reference(values, output, index_at(offset, outputs_.at(output).shape));
  }
  return elements;
}

Cost Op::cost_with_flops(std::int64_t flops) const {
  Cost cost{.flops = flops, .needed_flops = flops};
  for (const Operand& operand : inputs_) {
    cost.read_bytes = checked_add(cost.read_bytes, operand.bytes());
    if (operand.role == Role::kParameter) cost.params += operand.elements();
    if (operand.role != Role::kData) cost.weight_bytes += operand.bytes();
  }
  for (const TensorSpec& tensor : outputs_) {
    cost.write_bytes = checked_add(cost.write_bytes, tensor.bytes());
  }
  cost.needed_bytes = cost.bytes();
  return cost;
}

Cost Op::cost_of_reading(std::int64_t bytes) const {
  Cost cost = cost_with_flops(0);
  cost.read_bytes = bytes;
  cost.needed_bytes = cost.bytes();
  return cost;
}

Expected WholeOp::reference(const InputValues& values, std::size_t output,
                            const Index& index) const {
  const std::int64_t offset = offset_of(index, outputs().at(output).shape);
  return references(values, output, {&offset, 1})[offset];
}

std::string index_fault(const Op& op, const InputValues& values) {
  if (op.choices_of_index(0) == 0) return "";
  for (std::int64_t i = 0; i < op.inputs()[1].elements(); ++i) {
    const double index = values.at(1, i);
    const auto choices = static_cast<double>(op.choices_of_index(i));
    if (index < -choices || index >= choices) {
      return fmt::format("the index {} lies outside an axis of size {}", index, choices);
    }
  }
  return "";
}

void expect_tensors(const std::vector<Operand>& data, std::size_t count) {
  if (data.size() == count) return;
  throw InputError(fmt::format("it reads {}, but is given {}; choose with 'from'",
                               counted(static_cast<std::int64_t>(count), "tensor"), data.size()));
}

}  // namespace layer_bench
