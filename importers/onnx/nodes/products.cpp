#include <algorithm>

#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

Flow transposed(Translation& node, const Flow& flow, const Shape& axes) {
  return node.add("transpose", {flow}, {{"axes", axes}});
}

Flow scaled(Translation& node, const Flow& flow, double factor) {
  return factor == 1 ? flow : node.add("mul", {flow}, {{"scalar", factor}});
}

// The weights are out by in channels, and may be followed by a bias.
Flow dense(Translation& node, const Flow& data, const Flows& parameters) {
  Record attributes{{"channels", parameters.front().sizes().at(0)}};
  if (parameters.size() > 1) attributes.emplace_back("bias", true);
  return node.add("dense", {data}, attributes, parameters);
}

// `second` is the index of the right factor among the inputs.
Rule matmul(std::size_t second) {
  return [second](Translation& node) -> Flows {
    Flow left = node.input();
    Flow right = node.input(second);
    if (is_8_bit(left.dtype())) node.mark_inexact("quantisation scales are not read");
    if (right.is_constant && right.rank() == 2 && !left.is_constant) {
      return {dense(node, left, {transposed(node, right, {1, 0})})};
    }
    if (left.rank() > 1 && right.rank() > 1) return {node.add("matmul", {left, right})};
    if (left.rank() == 1) left = node.reshaped(left, {1, left.elements()});
    if (right.rank() == 1) right = node.reshaped(right, {right.elements(), 1});
    return {node.reshaped(node.add("matmul", {left, right}), node.inferred_shape())};
  };
}

Flows gemm(Translation& node) {
  const bool transposes_a = node.integer("transA", 0) != 0;
  const bool transposes_b = node.integer("transB", 0) != 0;
  const double alpha = node.number("alpha", 1);
  const Flow& right = node.input(1);
  std::optional<Flow> addend;
  if (node.has_input(2) && node.number("beta", 1) != 0) {
    addend = scaled(node, node.input(2), node.number("beta", 1));
  }

  Flow result;
  if (right.is_constant && !transposes_a) {
    Flows parameters{scaled(node, transposes_b ? right : transposed(node, right, {1, 0}), alpha)};
    const std::int64_t channels = parameters.front().sizes().at(0);
    if (addend && addend->is_constant && addend->elements() == channels &&
        addend->own_shape().back() == channels) {
      parameters.push_back(*addend);
      addend.reset();
    }
    result = dense(node, node.input(), parameters);
  } else {
    const Record attributes{{"transpose_a", transposes_a}, {"transpose_b", transposes_b}};
    result = scaled(node, node.add("matmul", {node.input(), right}, attributes), alpha);
  }
  return {addend ? node.add("add", {result, *addend}) : result};
}

Flows attention(Translation& node) {
  const bool has_window =
      node.integer("left_window_size", -1) >= 0 || node.integer("right_window_size", -1) >= 0;
  if (node.has_input(4) || node.has_input(6) || node.number("softcap", 0) != 0 || has_window) {
    throw Unsupported("a cache of keys, their lengths, a window and softcap are not supported");
  }
  const bool has_heads = node.input().rank() == 4;
  Flows inputs;
  for (const char* key : {"q_num_heads", "kv_num_heads", "kv_num_heads"}) {
    const Flow& flow = node.input(inputs.size());
    const Shape& sizes = flow.sizes();
    const std::int64_t heads = std::max<std::int64_t>(1, node.integer(key, 1));
    inputs.push_back(has_heads ? flow
                               : transposed(node,
                                            node.reshaped(flow, {sizes.at(0), sizes.at(1), heads,
                                                                 sizes.at(2) / heads}),
                                            {0, 2, 1, 3}));
  }
  if (node.has_input(3)) {
    if (node.input(3).type == Type::kBool) {
      node.mark_inexact("a mask of flags is taken as one to add");
    }
    inputs.push_back(node.input(3));
  }
  Record attributes;
  if (node.integer("is_causal", 0) != 0) attributes.emplace_back("causal", true);
  for (const double scale : node.numbers("scale")) attributes.emplace_back("scale", scale);
  const Flow mixed = node.add("attention", inputs, attributes);
  if (has_heads) return {mixed};
  const Shape& sizes = mixed.sizes();
  return {node.reshaped(transposed(node, mixed, {0, 2, 1, 3}),
                        {sizes[0], sizes[2], sizes[1] * sizes[3]})};
}

}  // namespace

Rules product_rules() {
  return {{"MatMul", matmul(1)},
          {"MatMulInteger", matmul(1)},
          {"QLinearMatMul", matmul(3)},
          {"Gemm", gemm},
          {"Attention", attention}};
}

}  // namespace layer_bench::onnx
