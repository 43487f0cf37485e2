#include <algorithm>

#include "importers/onnx/nodes/rules.h"

namespace layer_bench::onnx {
namespace {

// Adds the activation that a fused conv or product names. Its constants are in `constants`.
Flow activated(Translation& node, const Flow& sum, const std::vector<double>& constants) {
  static const std::map<std::string, std::pair<const char*, std::vector<const char*>>> kinds{
      {"Relu", {"relu", {}}},
      {"Tanh", {"tanh", {}}},
      {"Sigmoid", {"sigmoid", {}}},
      {"HardSwish", {"hard_swish", {}}},
      {"Softplus", {"softplus", {}}},
      {"Softsign", {"softsign", {}}},
      {"Selu", {"selu", {}}},
      {"Elu", {"elu", {"alpha"}}},
      {"LeakyRelu", {"leaky_relu", {"slope"}}},
      {"Clip", {"clip", {"min", "max"}}},
      {"HardSigmoid", {"hard_sigmoid", {"slope", "offset"}}}};
  const std::string name = node.text("activation", "");
  if (name.empty()) return sum;
  if (!kinds.contains(name)) throw Unsupported("its activation " + name + " is not supported");
  const auto& [kind, keys] = kinds.at(name);
  Record attributes;
  for (std::size_t i = 0; i < std::min(keys.size(), constants.size()); ++i) {
    attributes.emplace_back(keys[i], constants[i]);
  }
  return node.add_fused(kind, {sum}, attributes);
}

Flows fused_conv(Translation& node) {
  Flow sum = window_rules().at("Conv")(node).front();
  if (node.has_input(3)) sum = node.add_fused("add", {sum, node.input(3)});
  return {activated(node, sum, node.numbers("activation_params"))};
}

// In blocks of channels, the weights are padded to whole blocks, and the data are taken to be too.
Flows blocked_conv(Translation& node) {
  node.mark_inexact("its weights are stored in blocks of channels");
  node.add_note(
      "ONNX Runtime padded its channels to whole blocks, and the costs count the padding");
  const std::int64_t needed =
      checked_multiply(node.input(1).sizes().at(1), node.integer("group", 1));
  if (const std::int64_t lacking = needed - node.input().sizes().at(1); lacking > 0) {
    node.replace_input(0, node.add("pad", {node.input()}, {{"axis", 1}, {"after", lacking}}));
  }
  return fused_conv(node);
}

// Which layout a layer works in is our backend's choice, so only a change of axes is a layer.
Flows into_blocks(Translation& node) {
  return {node.integer("channels_last", 0) != 0 ? node.transposed(node.input(), {0, 3, 1, 2})
                                                : node.input()};
}

Flows out_of_blocks(Translation& node) {
  Flow result = node.input();
  if (const std::int64_t channels = node.integer("channels", 0); channels < result.sizes().at(1)) {
    result = node.add("slice", {result}, {{"axis", 1}, {"end", channels}});
  }
  return {node.integer("channels_last", 0) != 0 ? node.transposed(result, {0, 2, 3, 1}) : result};
}

Flows blocked_upsample(Translation& node) {
  const Shape scales = node.integers("scales");
  const Shape spatial{scales.at(2), scales.at(3)};
  if (node.text("mode", "nearest") == "nearest") {
    return {node.add("upsample", {node.input()}, {{"scale", spatial}})};
  }
  const std::string mode = node.text("coordinate_transformation_mode", "asymmetric");
  const char* align = mode == "align_corners" ? "corners" : "edges";
  return {node.add("resize", {node.input()},
                   {{"scale", spatial},
                    {"mode", "linear"},
                    {"align", mode == "asymmetric" ? "origin" : align}})};
}

Flows fused_gemm(Translation& node) {
  const Flow sum = product_rules().at("Gemm")(node).front();
  std::vector<double> constants = node.numbers("activation_alpha");
  std::ranges::copy(node.numbers("activation_beta"), std::back_inserter(constants));
  return {activated(node, sum, constants)};
}

// `transBatch` says that a factor has its rows first, before its batch.
Flows fused_matmul(Translation& node) {
  Flows factors;
  Record attributes;
  for (const auto& [side, ours] :
       {std::pair<std::string, const char*>("A", "transpose_a"), {"B", "transpose_b"}}) {
    Flow& factor = factors.emplace_back(node.input(factors.size()));
    if (node.integer(("transBatch" + side).c_str(), 0) != 0 && factor.rank() > 2) {
      Shape axes;
      for (std::int64_t axis = 1; axis < factor.rank() - 1; ++axis) axes.push_back(axis);
      axes.insert(axes.end(), {0, factor.rank() - 1});
      factor = node.transposed(factor, axes);
    }
    if (node.integer(("trans" + side).c_str(), 0) != 0) attributes.emplace_back(ours, true);
  }
  const double alpha = node.number("alpha", 1);
  if (factors[1].is_constant && factors[1].rank() == 2 && node.integer("transA", 0) == 0) {
    const Flow weights = attributes.empty() ? node.transposed(factors[1], {1, 0}) : factors[1];
    return {add_dense(node, factors[0], {node.add("mul", {weights}, {{"scalar", alpha}})})};
  }
  const Flow sums = node.add("matmul", factors, attributes);
  return {alpha == 1 ? sums : node.add("mul", {sums}, {{"scalar", alpha}})};
}

Rule gelu_with_bias(const std::string& kind) {
  return [kind](Translation& node) -> Flows {
    if (!node.has_input(1)) return {node.add(kind, {node.input()})};
    return {node.add("bias_" + kind, {node.input(), node.input(1)})};
  };
}

Flows quick_gelu(Translation& node) {
  const double alpha = node.number("alpha", 1.702);
  if (alpha == 1) return {node.add("silu", {node.input()})};
  return {node.add("quick_gelu", {node.input()}, {{"alpha", alpha}})};
}

// The scale is the input at that place, and a layer norm's shift the next.
Flow normalized_rows(Translation& node, const std::string& kind, const Flow& data,
                     std::size_t scale) {
  Flows parameters{node.input(scale)};
  if (kind == "layer_norm" && node.has_input(scale + 1)) {
    parameters.push_back(node.input(scale + 1));
  }
  return node.add(kind, {data},
                  {{"epsilon", node.number("epsilon", 1e-12)}, {"bias", parameters.size() > 1}},
                  parameters);
}

// Its fourth output is the sum. The two before are statistics, which only training reads.
Rule norm_of_sum(const std::string& kind, std::size_t bias) {
  return [=](Translation& node) -> Flows {
    Flow sum = node.input();
    if (node.has_input(bias)) sum = node.add("add", {sum, node.input(bias)});
    if (kind == "rms_norm" && sum.sizes() == node.input(1).sizes()) {
      const Flows both =
          node.add_with_outputs("add_rms_norm", {sum, node.input(1)},
                                {{"epsilon", node.number("epsilon", 1e-12)}}, {node.input(2)});
      return {both[0], {}, {}, both[1]};
    }
    sum = node.add("add", {sum, node.input(1)});
    return {normalized_rows(node, kind, sum, 2), {}, {}, sum};
  };
}

// Its inputs: the words, their segments, the tables of words, places and segments, the norm's scale
// and shift, a mask, and the words' places, or in 8 bits the scales. Its second output is the
// mask's sums.
Flows embedding_with_norm(Translation& node) {
  const bool is_quantized = is_8_bit(node.input(2).dtype());
  if (is_quantized) node.mark_inexact("quantisation scales are not read");
  const auto looked_up = [&](std::size_t table, const Flow& indices) {
    const Flow rows = node.add("gather", {node.input(table), indices});
    return is_quantized ? node.add("cast", {rows}, {{"to", "fp32"}}) : rows;
  };
  const Shape& sizes = node.input().sizes();
  Flow placed = looked_up(
      3, node.has_input(8) && !is_quantized
             ? node.input(8)
             : node.constant(Type::kInt64, {1, sizes.at(1)}, [](std::int64_t i) { return i; }));
  placed.name += ".places";
  Flow sum = node.add("add", {looked_up(2, node.input()), placed});
  if (node.has_input(1)) sum = node.add("add", {sum, looked_up(4, node.input(1))});
  const Flow lengths = node.has_input(7)
                           ? node.add("reduce_sum", {node.input(7)}, {{"axis", 1}, {"keep", false}})
                           : node.constant(Type::kInt32, {sizes[0]});
  return {normalized_rows(node, "layer_norm", sum, 5), lengths, sum};
}

// Each tensor is followed by its scale and its zero point.
Flows quantized(Translation& node, const char* kind, const Shape& inputs,
                const Record& attributes = {}) {
  Flows data;
  for (const std::int64_t input : inputs) data.push_back(node.input(input));
  node.mark_inexact("quantisation scales are not read");
  return {node.add(kind, data, attributes)};
}

Flows quantized_concat(Translation& node) {
  Shape inputs;
  for (std::int64_t i = 2; node.has_input(i); i += 3) inputs.push_back(i);
  if (inputs.empty()) throw InputError("it joins nothing");
  return quantized(node, "concat", inputs, {{"axis", node.integer("axis", 1)}});
}

// As that standard op, on its first input. Values are not kept, so channels that are last need only
// be relabelled.
Rule quantized_like(Rules (*rules)(), const char* type) {
  return [=](Translation& node) -> Flows {
    node.mark_inexact("quantisation scales are not read");
    if (node.integer("channels_last", 0) == 0 && node.node().type != "NhwcMaxPool") {
      return rules().at(type)(node);
    }
    Shape shape = node.input().sizes();
    if (shape.size() < 3) throw InputError("its input is no image");
    std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
    node.replace_input(0, node.reshaped(node.input(), shape));
    const Flow result = rules().at(type)(node).front();
    shape = result.sizes();
    std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
    return {node.reshaped(result, shape)};
  };
}

// For an op that we have only in floating point.
Rule between_casts(const Rule& rule, const Shape& inputs = {0}) {
  return [=](Translation& node) -> Flows {
    const Type type = node.input().type;
    for (const std::int64_t input : inputs) {
      node.replace_input(input, node.add("cast", {node.input(input)}, {{"to", "fp32"}}));
    }
    Flow result = node.add("cast", {rule(node).front()}, {{"to", "int8"}});
    result.type = type;
    return {result};
  };
}

// Without a scale for its output, it writes fp32.
Flows quantized_gemm(Translation& node) {
  if (node.integer("transA", 0) != 0) throw Unsupported("transA is not supported");
  const std::int64_t channels = node.input(3).sizes().at(node.integer("transB", 0) != 0 ? 0 : 1);
  Record attributes{{"channels", channels}, {"bias", node.has_input(6)}};
  if (!node.has_input(7)) attributes.emplace_back("output_dtype", "fp32");
  return quantized(node, "dense", {0}, attributes);
}

// A product of 8-bit factors that writes floating point, with its scale at `scale` and its bias at
// `bias`. The left factor may be quantised on the way in.
Rule product_to_float(std::size_t scale, std::size_t bias) {
  return [=](Translation& node) -> Flows {
    node.mark_inexact("quantisation scales are not read");
    Flow left = node.input();
    if (!is_8_bit(left.dtype())) left = node.add("cast", {left}, {{"to", "int8"}});
    const Record attributes{{"output_dtype", name_of(node.input(scale).dtype())}};
    const Flow& right = node.input(1);
    if (!right.is_constant || right.rank() != 2) {
      return {node.add("matmul", {left, right}, attributes)};
    }
    Flows parameters{node.transposed(right, {1, 0})};
    if (node.has_input(bias)) parameters.push_back(node.input(bias));
    return {add_dense(node, left, parameters, attributes)};
  };
}

// The first output of those that may be refused.
std::optional<Shape> shape_of_refused(const Translation& node) {
  const std::string& type = node.node().type;
  Shape shape = node.input().own_shape();
  if (type == "MatMulNBits") {
    shape.back() = node.integer("N", 0);
  } else if (type == "Attention" || type == "QAttention") {
    const Shape widths = node.integers("qkv_hidden_sizes");
    shape.back() = widths.empty() ? node.input(1).own_shape().back() / 3 : widths.back();
  } else if (type == "MultiHeadAttention" && shape.size() == 5) {
    shape = {shape[0], shape[1], checked_multiply(shape[2], shape[4])};
  } else if (type == "GroupQueryAttention" && !node.has_input(1)) {
    const std::int64_t heads = node.integer("num_heads", 1);
    shape.back() = shape.back() /
                   std::max<std::int64_t>(1, heads + (2 * node.integer("kv_num_heads", 1))) * heads;
  } else if (!type.ends_with("Attention") && type != "RotaryEmbedding") {
    return std::nullopt;
  }
  return shape;
}

}  // namespace

std::map<std::string, Rules> runtime_rules() {
  const auto of_inputs = [](const char* kind, const Shape& inputs) -> Rule {
    return [=](Translation& node) { return quantized(node, kind, inputs); };
  };
  Rules contributed{{"FusedConv", fused_conv},
                    {"FusedGemm", fused_gemm},
                    {"FusedMatMul", fused_matmul},
                    {"Gelu", gelu_with_bias("gelu")},
                    {"BiasGelu", gelu_with_bias("gelu")},
                    {"FastGelu", gelu_with_bias("gelu_tanh")},
                    {"QuickGelu", quick_gelu},
                    {"SkipLayerNormalization", norm_of_sum("layer_norm", 4)},
                    {"SkipSimplifiedLayerNormalization", norm_of_sum("rms_norm", 3)},
                    {"EmbedLayerNormalization", embedding_with_norm},
                    {"QEmbedLayerNormalization", embedding_with_norm},
                    {"QuantizeLinear", map_rules().at("QuantizeLinear")},
                    {"DequantizeLinear", map_rules().at("DequantizeLinear")},
                    {"QLinearAdd", of_inputs("add", {0, 3})},
                    {"QLinearMul", between_casts(of_inputs("mul", {0, 3}), {0, 3})},
                    {"QLinearWhere", of_inputs("where", {0, 1, 4})},
                    {"QLinearConcat", quantized_concat},
                    {"QLinearConv", quantized_like(window_rules, "QLinearConv")},
                    {"QLinearAveragePool", quantized_like(window_rules, "AveragePool")},
                    {"QLinearGlobalAveragePool", quantized_like(window_rules, "GlobalAveragePool")},
                    {"NhwcMaxPool", quantized_like(window_rules, "MaxPool")},
                    {"QLinearSigmoid", between_casts(quantized_like(map_rules, "Sigmoid"))},
                    {"QLinearLeakyRelu", between_casts(quantized_like(map_rules, "LeakyRelu"))},
                    {"QLinearReduceMean", between_casts(quantized_like(map_rules, "ReduceMean"))},
                    {"QLinearSoftmax", between_casts(quantized_like(norm_rules, "Softmax"))},
                    {"QGemm", quantized_gemm},
                    {"MatMulIntegerToFloat", product_to_float(2, 6)},
                    {"DynamicQuantizeMatMul", product_to_float(2, 4)}};
  contributed.merge(runtime_attention_rules());
  contributed.merge(runtime_language_rules());
  Rules blocked{{"Conv", blocked_conv},
                {"ReorderInput", into_blocks},
                {"ReorderOutput", out_of_blocks},
                {"Upsample", blocked_upsample}};
  for (const char* pool : {"MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"}) {
    blocked[pool] = window_rules().at(pool);
  }
  return {{"com.microsoft", contributed}, {"com.microsoft.nchwc", blocked}};
}

Tensor runtime_output(const Translation& node, std::size_t output) {
  if (node.node().domain != "com.microsoft" || output > 0 || !node.has_input(0) ||
      !node.input().shape) {
    return {};
  }
  try {
    return {.type = node.node().type == "QAttention" ? Type::kFloat : node.input().type,
            .shape = shape_of_refused(node)};
  } catch (const std::runtime_error&) {
    return {};  // the node is skipped in any case
  }
}

}  // namespace layer_bench::onnx
