#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>

#include "importers/onnx/nodes/rules.h"
#include "importers/onnx/refit.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

// Any other stays a tensor, since it could take a narrower dtype out of its range.
std::optional<double> usual_scalar(const Flow& flow, const Flow& beside) {
  if (!flow.is_constant || !flow.values || flow.elements() != 1 ||
      flow.rank() > std::max<std::int64_t>(1, beside.rank())) {
    return std::nullopt;
  }
  const double size = std::abs(flow.values->front());
  return size >= 1e-12 && size <= 1e4 ? std::optional(as_written(flow.values->front()))
                                      : std::nullopt;
}

Flow combined(Translation& node, const std::string& kind, Flow left, Flow right) {
  const bool commutes =
      kind == "add" || kind == "mul" || kind == "min" || kind == "max" || kind == "equal";
  if (commutes && left.is_constant && !right.is_constant) std::swap(left, right);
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

Flow negated(Translation& node, const Flow& flow) {
  return node.add("equal", {flow}, {{"scalar", 0}});
}

Rule opposite_of(const char* kind) {
  return [kind](Translation& node) -> Flows { return {negated(node, binary(kind)(node).front())}; };
}

Flows mean(Translation& node) {
  return {node.add("div", binary("add")(node), {{"scalar", node.inputs().size()}})};
}

Flows where(Translation& node) { return {node.add("where", refitted_inputs(node, true))}; }

Flows gelu(Translation& node) {
  return unary(node.text("approximate", "none") == "tanh" ? "gelu_tanh" : "gelu")(node);
}

Flows swish(Translation& node) {
  if (node.number("alpha", 1) != 1) throw Unsupported("only an alpha of 1 is supported");
  return unary("silu")(node);
}

Flows leaky_relu(Translation& node) {
  return unary("leaky_relu", {{"slope", node.number("alpha", 0.01)}})(node);
}

Flows hard_sigmoid(Translation& node) {
  return unary("hard_sigmoid",
               {{"slope", node.number("alpha", 0.2)}, {"offset", node.number("beta", 0.5)}})(node);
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
  if (type == Type::kBool && data.is_constant) return negated(node, negated(node, data));
  const DType dtype = Flow{{.type = type}}.dtype();
  if ((is_8_bit(dtype) && !node.holds_flags(data)) || data.type == Type::kUint8) {
    node.mark_inexact("our 8-bit casts round, and saturate as int8");
  }
  return node.add("cast", {data}, {{"to", name_of(dtype)}});
}

Flows cast(Translation& node) { return {cast_to(node, node.inferred(0).type)}; }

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
  result.type = node.input(1).type;
  result.values.reset();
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
  result.values.reset();
  return {result};
}

Flows quantize_dynamically(Translation& node) {
  return {quantize(node).front(), node.constant(Type::kFloat, {}), node.constant(Type::kUint8, {})};
}

}  // namespace

Rules map_rules() {
  return {{"Add", binary("add")},
          {"Sum", binary("add")},
          {"Mean", mean},
          {"Sub", binary("sub")},
          {"Mul", binary("mul")},
          {"Div", binary("div")},
          {"Pow", binary("pow")},
          {"Min", binary("min")},
          {"Max", binary("max")},
          {"And", binary("min")},
          {"Or", binary("max")},
          {"Xor", opposite_of("equal")},
          {"Equal", binary("equal")},
          {"Greater", binary("greater")},
          {"Less", binary("less")},
          {"GreaterOrEqual", opposite_of("less")},
          {"LessOrEqual", opposite_of("greater")},
          {"Where", where},
          {"Not", unary("equal", {{"scalar", 0}})},
          {"Neg", unary("mul", {{"scalar", -1}})},
          {"Reciprocal", unary("pow", {{"scalar", -1}})},
          {"Abs", unary("abs")},
          {"Exp", unary("exp")},
          {"Log", unary("log")},
          {"Sqrt", unary("sqrt")},
          {"Erf", unary("erf")},
          {"Tanh", unary("tanh")},
          {"IsNaN", unary("is_nan")},
          {"Relu", unary("relu")},
          {"Sigmoid", unary("sigmoid")},
          {"HardSwish", unary("hard_swish")},
          {"HardSigmoid", hard_sigmoid},
          {"LeakyRelu", leaky_relu},
          {"Gelu", gelu},
          {"Swish", swish},
          {"Clip", clip},
          {"Cast", cast},
          {"CastLike", cast},
          {"QuantizeLinear", quantize},
          {"DequantizeLinear", dequantize},
          {"DynamicQuantizeLinear", quantize_dynamically}};
}

}  // namespace layer_bench::onnx
