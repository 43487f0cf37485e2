#include <set>

#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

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

Flows quantized_global_pool(Translation& node) {
  if (node.integer("channels_last", 0) != 0) throw Unsupported("channels_last is not supported");
  return quantized(node, "avg_pool", {0}, {{"global", true}});
}

Flows quantized_gemm(Translation& node) {
  if (node.integer("transA", 0) != 0) throw Unsupported("transA is not supported");
  const std::int64_t channels = node.input(3).sizes().at(node.integer("transB", 0) != 0 ? 0 : 1);
  return quantized(node, "dense", {0}, {{"channels", channels}, {"bias", node.has_input(6)}});
}

Shape shape_of_fused_matmul(Translation& node) {
  if (node.integer("transBatchA", 0) != 0 || node.integer("transBatchB", 0) != 0) {
    throw Unsupported(kNoSuchOp);
  }
  const Record attributes{{"transpose_a", node.integer("transA", 0) != 0},
                          {"transpose_b", node.integer("transB", 0) != 0}};
  return node.add("matmul", {node.input(0), node.input(1)}, attributes).sizes();
}

Tensor output_of_fused(Translation& node, std::size_t output) {
  static const std::set<std::string> keeping_shape{"Gelu",
                                                   "BiasGelu",
                                                   "FastGelu",
                                                   "QuickGelu",
                                                   "RotaryEmbedding",
                                                   "BiasSoftmax",
                                                   "SkipLayerNormalization",
                                                   "SkipSimplifiedLayerNormalization",
                                                   "QLinearSigmoid",
                                                   "QLinearLeakyRelu",
                                                   "QLinearSoftmax"};
  const std::string& type = node.node().type;
  if (node.node().domain != "com.microsoft" || !node.has_input(0) || !node.input().shape) return {};
  Tensor result{.type = node.input().type};
  Shape shape = node.input().own_shape();
  const auto last_size_of = [&](std::size_t input) { return node.input(input).own_shape().back(); };
  if (keeping_shape.contains(type) && (output == 0 || output == 3)) {  // a norm's fourth is the sum
    result.shape = shape;
  } else if (type == "EmbedLayerNormalization") {  // its second output is the mask's lengths
    if (output != 1) result.type = node.input(2).type;
    shape.push_back(last_size_of(2));
    result.shape = output == 1 ? Shape{shape[0]} : shape;
  } else if (type == "Attention" && output == 0) {
    const Shape widths = node.integers("qkv_hidden_sizes");
    shape.back() = widths.empty() ? last_size_of(1) / 3 : widths.back();
    result.shape = shape;
  } else if (type == "FusedConv") {
    result.shape = window_rules().at("Conv")(node).front().shape;
  } else if (type == "FusedGemm") {
    result.shape = product_rules().at("Gemm")(node).front().shape;
  } else if (type == "FusedMatMul") {
    result.shape = shape_of_fused_matmul(node);
  } else if (type == "MatMulNBits") {
    shape.back() = node.integer("N", 0);
    result.shape = shape;
  }
  return result;
}

}  // namespace

Rules runtime_rules() {
  return {{"QuantizeLinear", map_rules().at("QuantizeLinear")},
          {"DequantizeLinear", map_rules().at("DequantizeLinear")},
          {"QLinearAdd", [](Translation& node) { return quantized(node, "add", {0, 3}); }},
          {"QLinearMul", [](Translation& node) { return quantized(node, "mul", {0, 3}); }},
          {"QLinearConcat", quantized_concat},
          {"QLinearGlobalAveragePool", quantized_global_pool},
          {"QGemm", quantized_gemm}};
}

Tensor runtime_output(Translation& node, std::size_t output) {
  try {
    return output_of_fused(node, output);
  } catch (const std::exception&) {
    return {};  // the node is skipped in any case
  }
}

}  // namespace layer_bench::onnx
