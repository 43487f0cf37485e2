#include "benchmarks/measure/graph/given_values.h"

#include <algorithm>
#include <cmath>

#include "benchmarks/measure/seeded_inputs.h"
#include "layers/fusion.h"
#include "layers/ops/channelwise.h"
#include "layers/ops/fused.h"

namespace layer_bench {
namespace {

// A power of two, which rounds nothing, and within bounds that keep fp16 weights normal.
double gain_for(double data_rms, DType dtype) {
  constexpr double kUsualRms = 0.58;  // of the values that the weights' ranges are made for
  constexpr double kLargestExponent = 4;
  const double exponent = std::round(std::log2(kUsualRms * unit_of(dtype) / data_rms));
  return std::isfinite(exponent)
             ? std::exp2(std::clamp(exponent, -kLargestExponent, kLargestExponent))
             : 1;
}

}  // namespace

// An 8-bit layer would need the model's quantisation scales too.
const StoredTensor* GivenValues::find_stored(const std::string& name,
                                             const Operand& operand) const {
  const auto found = stored_.tensors.find(name);
  const bool fits = found != stored_.tensors.end() && found->second.elements == operand.elements();
  const bool needs_scales = is_8_bit(operand.dtype) && operand.role != Role::kData;
  return fits && !needs_scales ? &found->second : nullptr;
}

ValueAt GivenValues::of_tensor(const std::string& name, Operand operand) {
  if (const StoredTensor* stored = find_stored(name, operand)) return stored->load();
  has_generated_weights_ |= operand.role != Role::kData;
  // Whole numbers may end up as indices or as a mask, and 0 and 1 suit both.
  if (is_index_type(operand.dtype) && operand.low < 0) {
    operand.low = 0;
    operand.high = 1 / unit_of(operand.dtype);
    operand.step = 1;
  }
  return
      [seeded = SeededInputs(operand, name)](std::int64_t offset) { return seeded.at(0, offset); };
}

ValueAt GivenValues::of_part(const Layer& part, std::size_t input) {
  const Operand& operand = part.op->inputs()[input];
  const bool is_named = input < part.from.size() && !part.from[input].empty();
  const std::string name =
      is_named ? part.from[input] : StoredValues::name_of_input(part.name, input);
  ValueAt values = of_tensor(name, operand);
  const auto* weighted = dynamic_cast<const WeightedOp*>(part.op.get());
  if (weighted == nullptr ||
      input != (weighted->has_scale() ? part.op->inputs().size() - 1
                                      : std::size_t{WeightedOp::kWeights}) ||
      find_stored(name, operand) != nullptr) {
    return values;
  }
  return
      [values, gain = gains_.at(part.name)](std::int64_t offset) { return gain * values(offset); };
}

GivenValues::Affine GivenValues::folded(const Layer& layer) {
  const Layer& head = layer.parts.front();
  const auto& weighted = dynamic_cast<const WeightedOp&>(*head.op);
  const std::int64_t channels = weighted.weights().shape[0];
  Affine affine{std::vector(channels, 1.0), std::vector(channels, 0.0)};
  const auto add = [&](const ValueAt& addend, double sign = 1) {
    for (std::int64_t i = 0; i < channels; ++i) affine.offsets[i] += sign * addend(i);
  };
  const auto multiply = [&](const ValueAt& factor) {
    for (std::int64_t i = 0; i < channels; ++i) {
      affine.factors[i] *= factor(i);
      affine.offsets[i] *= factor(i);
    }
  };
  if (weighted.has_bias()) add(of_part(head, WeightedOp::kBias));
  for (const Layer& part : std::span(layer.parts).subspan(1)) {
    if (!is_folded(part, head)) break;
    const auto* norm = dynamic_cast<const BatchNorm*>(part.op.get());
    if (norm == nullptr) {
      const ValueAt learned = of_part(part, part.op->inputs()[1].role == Role::kParameter ? 1 : 0);
      part.op->name() == "mul" ? multiply(learned) : add(learned);
      continue;
    }
    add(of_part(part, BatchNorm::kMean), -1);
    const ValueAt scale = of_part(part, BatchNorm::kScale);
    const ValueAt variance = of_part(part, BatchNorm::kVariance);
    multiply([&](std::int64_t i) { return scale(i) / std::sqrt(variance(i) + norm->epsilon()); });
    add(of_part(part, BatchNorm::kShift));
  }
  return affine;
}

ValueAt GivenValues::of_input(const Layer& layer, std::size_t input, double data_rms) {
  if (input > 0) gains_.try_emplace(layer.name, gain_for(data_rms, layer.op->dtype()));
  if (layer.parts.empty() || dynamic_cast<const WeightedOp*>(&head_of(*layer.op)) == nullptr) {
    return of_part(layer, input);
  }
  const Layer& head = layer.parts.front();
  const auto& with_bias = dynamic_cast<const WeightedOp&>(head_of(*layer.op));
  if (input == WeightedOp::kData) return of_part(head, input);
  if (input == WeightedOp::kWeights) {
    const std::int64_t per_channel = with_bias.weights().elements() / with_bias.weights().shape[0];
    return [weights = of_part(head, input), factors = folded(layer).factors, per_channel](
               std::int64_t offset) { return weights(offset) * factors[offset / per_channel]; };
  }
  if (input == WeightedOp::kBias && with_bias.has_bias()) {
    return [offsets = folded(layer).offsets](std::int64_t channel) { return offsets[channel]; };
  }
  if (with_bias.has_scale()) return of_part(head, head.op->inputs().size() - 1);
  return of_tensor(StoredValues::name_of_input(layer.name, input), layer.op->inputs()[input]);
}

}  // namespace layer_bench
