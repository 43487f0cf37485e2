// Products with narrow weights, those of experts, and vLLM's own operators.
#include "importers/traces/aten_rules.h"

namespace layer_bench::traces {
namespace {

LayerSpecs packed_product(const Arguments& call, std::int64_t channels, const char* format,
                          const Value& group_size) {
  return {{"dense",
           {call.shape()},
           {{"channels", channels}, {"weights", format}, {"group_size", group_size}}}};
}

LayerSpecs int8_weights(const Arguments& call) {
  return packed_product(call, call.shape(1)[0], "int8", "channel");
}

// Its arguments: the data, the weights, the size of a group, and groups × channels × 2 of scales
// and zero points.
LayerSpecs int4_weights(const Arguments& call) {
  return packed_product(call, call.shape(3).at(1), "int4", call.integers(2).at(0));
}

// Each row of a matrix goes with one matrix of a stack. A trace does not show which.
LayerSpecs grouped_product(const Arguments& call) {
  const Shape left = call.shape(0);
  const Shape right = call.shape(1);
  if (left.size() == 2 && right.size() == 3) {
    return {{"grouped_dense", {left}, {{"channels", right[2]}, {"experts", right[0]}}}};
  }
  if (left.size() == 3 && right.size() == 3) return {{"matmul", {left, right}}};
  const std::int64_t outputs = checked_multiply(product(left) / left.back(), right.back());
  const std::int64_t elements = checked_add(checked_add(product(left), product(right)), outputs);
  return {{"unsupported",
           {left, right},
           {{"type", "aten::_grouped_mm"},
            {"macs", checked_multiply(outputs / (left.size() == 3 ? left[0] : 1), left.back())},
            {"bytes", checked_multiply(elements, bytes_per_element(call.dtype()))}}}};
}

// Its first argument takes the result.
Rule gated(const char* activation) {
  return [activation](const Arguments& call) -> LayerSpecs {
    return {{"gated", {call.shape(1)}, {{"activation", activation}}}};
  };
}

LayerSpecs norm_into_result(const Arguments& call) { return {{"rms_norm", {call.shape(1)}}}; }

LayerSpecs norm_of_sum(const Arguments& call) {
  return {{"add_rms_norm", {call.shape(0), call.shape(1)}}};
}

// Its arguments: the positions, the queries, any keys, the features of a head, each position's
// cosines and sines, and whether a pair is in the two halves.
LayerSpecs rotary(const Arguments& call) {
  const std::int64_t tokens = product(call.shape(0));
  const std::int64_t width =
      (call.elements(1) + (call.is_tensor(2) ? call.elements(2) : 0)) / tokens;
  return {{.op = "rotary",
           .inputs = {{1, tokens, width}},
           .attributes = {{"heads", width / std::max<std::int64_t>(1, call.integers(3).at(0))},
                          {"depth", call.shape(4).back()},
                          {"interleaved", !call.flag(5)}},
           .principal = 1}};
}

}  // namespace

Rules language_rules() {
  return {{"_weight_int8pack_mm", int8_weights},         {"_weight_int4pack_mm", int4_weights},
          {"_weight_int4pack_mm_for_cpu", int4_weights}, {"_grouped_mm", grouped_product},
          {"_C::silu_and_mul", gated("silu")},           {"_C::gelu_and_mul", gated("gelu")},
          {"_C::gelu_tanh_and_mul", gated("gelu_tanh")}, {"_C::rms_norm", norm_into_result},
          {"_C::fused_add_rms_norm", norm_of_sum},       {"_C::rotary_embedding", rotary}};
}

}  // namespace layer_bench::traces
