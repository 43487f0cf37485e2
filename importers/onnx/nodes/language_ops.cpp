// Rotary embeddings, and ONNX Runtime's narrow products and experts.
#include <algorithm>

#include "importers/onnx/nodes/rules.h"

namespace layer_bench::onnx {
namespace {

// The places are those of the cosines, which the sines follow, and of the tokens' positions.
Rule rotary_embedding(std::size_t cosines, std::size_t positions) {
  return [=](Translation& node) -> Flows {
    const Flow& data = node.input();
    const std::int64_t depth = 2 * node.input(cosines).own_shape().back();
    const std::int64_t heads = node.integer("num_heads", 0);
    Record attributes{{"depth", depth}};
    if (data.rank() == 3) {
      attributes.emplace_back(
          "heads", heads > 0 ? heads : data.sizes()[2] / std::max<std::int64_t>(1, depth));
    }
    if (node.integer("interleaved", 0) != 0) attributes.emplace_back("interleaved", true);
    if (node.has_input(positions) && node.input(positions).rank() < 2) {
      node.mark_inexact("its first position is not read");
      return {node.add("rotary", {data}, attributes)};
    }
    Flows inputs{data, node.input(cosines), node.input(cosines + 1)};
    for (std::size_t i = 1; node.has_input(positions) && i < inputs.size(); ++i) {
      inputs[i] = node.add("gather", {inputs[i], node.input(positions)});
      inputs[i].name += i == 1 ? ".cosines" : ".sines";
    }
    return {node.add("rotary", inputs, attributes)};
  };
}

Flows product_of_packed_weights(Translation& node) {
  const std::int64_t channels = node.integer("N", 0);
  const std::int64_t bits = node.integer("bits", 4);
  if (bits == 4 || bits == 8) {
    node.mark_inexact("packed weights are not read");
    if (node.has_input(3)) node.add_note(kNoZeroPoints);
    return {node.add("dense", {node.input()},
                     {{"channels", channels},
                      {"bias", node.has_input(5)},
                      {"weights", "int" + std::to_string(bits)},
                      {"group_size", node.integer("block_size", 0)}})};
  }
  const std::int64_t depth = std::max<std::int64_t>(1, node.integer("K", 0));
  const std::int64_t outputs = checked_multiply(node.input().elements() / depth, channels);
  std::int64_t bytes = checked_multiply(outputs, bytes_per_element(node.input().dtype()));
  for (std::size_t i = 0; i < node.inputs().size(); ++i) {
    if (!node.has_input(i)) continue;
    bytes = checked_add(bytes, TensorSpec{node.input(i).sizes(), node.input(i).dtype()}.bytes());
  }
  throw KnownCost("there is no kernel for weights of " + counted(bits, "bit"),
                  {{"macs", checked_multiply(outputs, depth)},
                   {"bytes", bytes},
                   {"params", checked_multiply(channels, depth)}});
}

// Its inputs: the tokens, the router's scores, and then up to three products, each with its
// weights, its scales if it is quantised, and its biases. The third is the first's other half.
Flows mixture_of_experts(Translation& node) {
  node.mark_inexact("its routing is ours");
  const bool is_quantized = node.node().type == "QMoE";
  const std::size_t of_a_product = is_quantized ? 3 : 2;
  const std::int64_t bits = is_quantized ? node.integer("expert_weight_bits", 4) : 8;
  if (bits != 4 && bits != 8) {
    throw Unsupported("there is no kernel for weights of " + counted(bits, "bit"));
  }
  const std::int64_t hidden = std::max<std::int64_t>(1, node.input().own_shape().back());
  const std::int64_t tokens = node.input().elements() / hidden;
  const std::int64_t experts = std::max<std::int64_t>(1, node.input(1).own_shape().back());
  const std::int64_t top_k = node.integer("k", 1);
  const auto width_of = [&](std::size_t product) {
    const std::size_t weights = 2 + (product * of_a_product);
    return node.has_input(weights) ? node.input(weights).elements() / experts * (8 / bits) / hidden
                                   : 0;
  };
  const auto product = [&](std::size_t which, const Flow& rows, std::int64_t channels) {
    Record attributes{{"channels", channels},
                      {"experts", experts},
                      {"top_k", top_k},
                      {"bias", node.has_input(1 + ((which + 1) * of_a_product))}};
    if (is_quantized) {
      const std::int64_t group = node.integer("block_size", 0);
      append(attributes, {{"weights", "int" + std::to_string(bits)},
                          {"group_size", group > 0 ? Value(group) : "channel"}});
    }
    return node.add("grouped_dense", {rows}, attributes);
  };
  const Flow shares = node.add("topk", {node.add("softmax", {node.input(1)})}, {{"k", top_k}});
  Flow rows = node.add("gather", {node.reshaped(node.input(), {tokens, hidden}),
                                  node.constant(Type::kInt64, {checked_multiply(tokens, top_k)})});
  rows = product(0, rows, width_of(0) + width_of(2));
  const std::string activation = node.text("activation_type", "relu");
  if (rows.sizes().back() == 2 * width_of(1)) {
    rows = node.add("gated", {rows}, {{"activation", activation == "gelu" ? "gelu" : "silu"}});
  } else if (activation != "identity") {
    rows = node.add(activation, {rows});
  }
  rows = node.add("mul", {node.reshaped(product(1, rows, hidden), {tokens, top_k, hidden}),
                          node.reshaped(shares, {tokens, top_k, 1})});
  return {node.reshaped(node.add("reduce_sum", {rows}, {{"axis", 1}}), node.input().sizes())};
}

}  // namespace

Rules language_rules() { return {{"RotaryEmbedding", rotary_embedding(1, 3)}}; }

Rules runtime_language_rules() {
  return {{"RotaryEmbedding", rotary_embedding(2, 1)},
          {"MatMulNBits", product_of_packed_weights},
          {"MoE", mixture_of_experts},
          {"QMoE", mixture_of_experts}};
}

}  // namespace layer_bench::onnx
