#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>

#include "importers/networks/imported_network.h"
#include "importers/onnx/nodes/rules.h"
#include "importers/onnx/refit.h"
#include "layers/ops/op_table.h"
#include "layers/ops/reduce.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

// Any other stays a tensor, since it could take a narrower dtype out of its range.
std::optional<double> usual_scalar(const Flow& flow, const Flow& beside) {
  if (!flow.is_constant || !flow.values || flow.elements() != 1 ||
      flow.rank() > std::max<std::int64_t>(1, beside.rank())) {
    return std::nullopt;
  }
  const double value = as_written(flow.values->front());
  return std::abs(value) >= 1e-12 && std::abs(value) <= 1e4 ? std::optional(value) : std::nullopt;
}

Flow combined(Translation& node, const std::string& kind, Flow left, Flow right) {
  if (find_op_kind(kind).commutes && left.is_constant && !right.is_constant) std::swap(left, right);
  if (kind == "div" && !right.is_constant && !is_integer(right.dtype()) &&
      usual_scalar(left, right) == 1) {
    return node.add("pow", {right}, {{"scalar", -1}});
  }
  const std::optional<double> scalar = left.is_constant ? std::nullopt : usual_scalar(right, left);
  return scalar ? node.add(kind, {left}, {{"scalar", *scalar}}) : node.add(kind, {left, right});
}

// Before opset 7, `axis` said where the second input's shape starts in the first's.
Flows aligned_inputs(Translation& node) {
  Flows inputs = refitted_inputs(node, true);
  const Shape axis = node.integers("axis");
  if (axis.empty() || inputs.size() != 2) return inputs;
  Shape shape = inputs[1].sizes();
  shape.resize(std::clamp<std::int64_t>(inputs[0].rank() - axis[0], std::ssize(shape), kMaxRank),
               1);
  inputs[1] = node.reshaped(inputs[1], shape);
  return inputs;
}

// Of any number of inputs.
Rule binary(const char* kind) {
  return [kind](Translation& node) -> Flows {
    const Flows inputs = aligned_inputs(node);
    Flow result = inputs.at(0);
    for (const Flow& next : std::span(inputs).subspan(1)) {
      result = combined(node, kind, result, next);
    }
    return {result};
  };
}

Rule unary(const char* kind, const Record& attributes = {}) {
  return [=](Translation& node) -> Flows { return {node.add(kind, {node.input()}, attributes)}; };
}

Flows modulo(Translation& node) {
  return binary(node.integer("fmod", 0) != 0 ? "fmod" : "mod")(node);
}

// Before opset 7, it had a slope for each channel.
Flows parametric_relu(Translation& node) {
  Flow slopes = node.input(1);
  if (node.opset() < 7 && slopes.rank() == 1 && node.input().rank() > 2) {
    Shape shape(node.input().rank() - 1, 1);
    shape[0] = slopes.elements();
    slopes = node.reshaped(slopes, shape);
  }
  return {node.add("prelu", {node.input(), slopes})};
}

Flows is_infinite(Translation& node) {
  const Flow any = node.add("is_inf", {node.input()});
  const bool takes_positive = node.integer("detect_positive", 1) != 0;
  const bool takes_negative = node.integer("detect_negative", 1) != 0;
  if (takes_positive && takes_negative) return {any};
  if (!takes_positive && !takes_negative) {
    return {node.constant(Type::kBool, any.sizes(), [](auto) { return 0; })};
  }
  return {node.add("min", {any, node.add(takes_positive ? "greater" : "less", {node.input()},
                                         {{"scalar", 0}})})};
}

Rule cumulative(const char* kind) {
  return [kind](Translation& node) -> Flows {
    Record attributes{{"axis", node.integers("axis", 1).at(0)}};
    for (const char* key : {"exclusive", "reverse"}) {
      if (node.integer(key, 0) != 0) attributes.emplace_back(key, true);
    }
    return {node.add(kind, {node.input()}, attributes)};
  };
}

Flows mean(Translation& node) {
  return {node.add("div", binary("add")(node), {{"scalar", node.inputs().size()}})};
}

Flows where(Translation& node) { return {node.add("where", refitted_inputs(node, true))}; }

Flows gelu(Translation& node) {
  return unary(node.text("approximate", "none") == "tanh" ? "gelu_tanh" : "gelu")(node);
}

Flows swish(Translation& node) {
  const double alpha = node.number("alpha", 1);
  return (alpha == 1 ? unary("silu") : unary("quick_gelu", {{"alpha", alpha}}))(node);
}

Rule reduction(const char* kind) {
  return [kind](Translation& node) -> Flows {
    const Shape axes = node.integers("axes", 1);
    if (axes.empty() && node.integer("noop_with_empty_axes", 0) != 0) {
      if (parse_enum<ReduceFunction>(kind) <= ReduceFunction::kProduct) return {node.input()};
      const Flow singles = node.reshaped(node.input(), {node.input().elements(), 1});
      return {node.reshaped(node.add(kind, {singles}, {{"axis", 1}}), node.input().sizes())};
    }
    Record attributes;
    if (!axes.empty()) attributes.emplace_back("axis", compact(axes));
    if (node.integer("keepdims", 1) == 0) attributes.emplace_back("keep", false);
    return {node.add(kind, {node.input()}, attributes)};
  };
}

// For an operator that the op names as its own.
Rule direct_rule(const OpKind& kind) {
  if (kind.operands == OperandForm::kBinary) return binary(kind.name.c_str());
  if (kind.operands == OperandForm::kReduction) return reduction(kind.name.c_str());
  return [&kind](Translation& node) {
    Record attributes;
    for (const auto& [ours, theirs, fallback] : kind.onnx_attributes) {
      attributes.emplace_back(ours, node.number(theirs, fallback));
    }
    return unary(kind.name.c_str(), attributes)(node);
  };
}

Flows clip(Translation& node) {
  Flow result = node.input();
  Record bounds;
  for (const auto& [key, input, kind] :
       {std::tuple("min", 1U, "max"), std::tuple("max", 2U, "min")}) {
    if (node.has_input(input) && (!node.input(input).values || is_integer(result.dtype()))) {
      result = combined(node, kind, result, node.input(input));
      continue;
    }
    for (const double bound : node.numbers(key, input)) {
      if (std::abs(bound) < std::numeric_limits<float>::max()) bounds.emplace_back(key, bound);
    }
  }
  return {bounds.empty() ? result : node.add("clip", {result}, bounds)};
}

Flow cast_to(Translation& node, Type type) {
  const Flow& data = node.input();
  if (type == data.type) return data;
  if (type == Type::kBool && (data.is_constant || !is_integer(data.dtype()))) {
    return node.add("not_equal", {data}, {{"scalar", 0}});
  }
  const DType dtype = Flow{{.type = type}}.dtype();
  if ((is_8_bit(dtype) && !node.holds_flags(data)) || data.type == Type::kUint8) {
    node.mark_inexact("our 8-bit casts round, and saturate as int8");
  }
  return node.add("cast", {data}, {{"to", name_of(dtype)}});
}

Flows cast(Translation& node) { return {cast_to(node, node.inferred(0).type)}; }

// The attributes of a dense layer on the weights that the node dequantises, if they have a format.
Record packing_of(Translation& node) {
  const Flow& weights = node.input();
  const std::optional<DType> held = dtype_for(weights.type);
  if (!weights.is_constant || !(has_4_bits(weights.type) || (held && is_8_bit(*held)))) return {};
  if (weights.type == Type::kFloat4) {
    return {{"weights", node.integer("block_size", 0) == 16 ? "nvfp4" : "mxfp4"}};
  }
  if (has_4_bits(weights.type) && node.has_input(2)) node.add_note(kNoZeroPoints);
  const Value group = node.input(1).elements() == 1 ? "tensor" : "channel";
  return {
      {"weights", has_4_bits(weights.type) ? "int4" : name_of(held.value_or(DType::kInt8))},
      {"group_size", node.integer("block_size", 0) > 0 ? node.integer("block_size", 0) : group}};
}

// What was dequantised is still held in 8 bits, so the ops between two of these can run in them.
Flows dequantize(Translation& node) {
  node.mark_inexact("quantisation scales are not read");
  Flow result = node.input();
  const std::optional<DType> held = dtype_for(result.type);
  if (held && is_8_bit(*held)) {
    result.quantized = held;
  } else if (!result.is_constant) {
    result = cast_to(node, node.input(1).type);
  }
  if (has_4_bits(node.input().type) && result.is_constant) {
    result.is_weight = true;
    result.packed_bytes = divide_rounding_up(result.elements(), 2) +
                          (node.input(1).elements() * bytes_per_element(node.input(1).dtype())) +
                          (node.has_input(2) ? divide_rounding_up(node.input(2).elements(), 2) : 0);
  }
  result.packing = packing_of(node);
  result.type = node.input(1).type;
  result.forget_values();
  return {result};
}

Flows quantize(Translation& node) {
  node.mark_inexact("quantisation scales are not read");
  const Type inferred = node.has_input(2) ? node.input(2).type : node.inferred(0).type;
  const Type type = inferred == Type::kUnknown ? Type::kUint8 : inferred;
  Flow result = node.input();
  if (!result.is_constant && result.quantized != Flow{{.type = type}}.dtype()) {
    result = cast_to(node, type);
  }
  result.type = type;
  result.quantized.reset();
  result.forget_values();
  return {result};
}

Flows quantize_dynamically(Translation& node) {
  return {quantize(node).front(), node.constant(Type::kFloat, {}), node.constant(Type::kUint8, {})};
}

}  // namespace

Rules map_rules() {
  Rules rules{{"Mean", mean},
              {"Mod", modulo},
              {"PRelu", parametric_relu},
              {"IsInf", is_infinite},
              {"BitwiseNot", unary("bitwise_xor", {{"scalar", -1}})},
              {"CumSum", cumulative("cumsum")},
              {"CumProd", cumulative("cumprod")},
              {"Where", where},
              {"Not", unary("equal", {{"scalar", 0}})},
              {"Neg", unary("mul", {{"scalar", -1}})},
              {"Reciprocal", unary("pow", {{"scalar", -1}})},
              {"Gelu", gelu},
              {"Swish", swish},
              {"Clip", clip},
              {"Cast", cast},
              {"CastLike", cast},
              {"QuantizeLinear", quantize},
              {"DequantizeLinear", dequantize},
              {"DynamicQuantizeLinear", quantize_dynamically}};
  for (const OpKind& kind : op_kinds()) {
    for (const std::string& name : parts_of(kind.names.onnx, ' ')) rules[name] = direct_rule(kind);
  }
  return rules;
}

}  // namespace layer_bench::onnx
