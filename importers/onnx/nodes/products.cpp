#include <algorithm>

#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

Flow scaled(Translation& node, const Flow& flow, double factor) {
  return factor == 1 ? flow : node.add("mul", {flow}, {{"scalar", factor}});
}

// `second` is the index of the right factor among the inputs.
Rule matmul(std::size_t second, const Record& attributes = {}) {
  return [=](Translation& node) -> Flows {
    Flow left = node.input();
    Flow right = node.input(second);
    if (is_8_bit(left.dtype())) node.mark_inexact("quantisation scales are not read");
    if (right.is_constant && right.rank() == 2 && !left.is_constant) {
      return {add_dense(node, left, {node.transposed(right, {1, 0})}, attributes)};
    }
    if (left.rank() > 1 && right.rank() > 1) return {node.add("matmul", {left, right}, attributes)};
    if (left.rank() == 1) left = node.reshaped(left, {1, left.elements()});
    if (right.rank() == 1) right = node.reshaped(right, {right.elements(), 1});
    return {node.reshaped(node.add("matmul", {left, right}, attributes), node.inferred_shape())};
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
    Flows parameters{scaled(node, transposes_b ? right : node.transposed(right, {1, 0}), alpha)};
    const std::int64_t channels = parameters.front().sizes().at(0);
    if (addend && addend->is_constant && addend->elements() == channels &&
        addend->own_shape().back() == channels) {
      parameters.push_back(*addend);
      addend.reset();
    }
    result = add_dense(node, node.input(), parameters);
  } else {
    const Record attributes{{"transpose_a", transposes_a}, {"transpose_b", transposes_b}};
    result = scaled(node, node.add("matmul", {node.input(), right}, attributes), alpha);
  }
  return {addend ? node.add("add", {result, *addend}) : result};
}

Flows einsum(Translation& node) {
  return {node.add("einsum", node.inputs(), {{"equation", node.text("equation", "")}})};
}

}  // namespace

Flow add_dense(Translation& node, const Flow& data, const Flows& parameters, Record attributes) {
  if (parameters.size() > 1) attributes.insert(attributes.begin(), {"bias", true});
  attributes.insert(attributes.begin(), {"channels", parameters.front().sizes().at(0)});
  return node.add("dense", {data}, attributes, parameters);
}

Rules product_rules() {
  return {{"MatMul", matmul(1)},
          {"MatMulInteger", matmul(1, {{"output_dtype", "int32"}})},
          {"QLinearMatMul", matmul(3)},
          {"Gemm", gemm},
          {"Einsum", einsum}};
}

}  // namespace layer_bench::onnx
