#include <cmath>
#include <numeric>

#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

// Of a node that we work out only as part of the arithmetic of shapes.
const std::vector<double>& known_values(const Translation& node, std::size_t input) {
  const Flow& flow = node.input(input);
  if (!flow.is_constant || !flow.values) throw Unsupported(kNoSuchOp);
  return *flow.values;
}

Flows shape_of(Translation& node) {
  const Shape& sizes = node.input().sizes();
  const std::int64_t start = node.integer("start", 0);
  const std::int64_t first =
      start < 0 ? std::max<std::int64_t>(0, start + std::ssize(sizes)) : start;
  return {node.constant(Type::kInt64, node.inferred_shape(),
                        [&](std::int64_t i) { return sizes.at(first + i); })};
}

Flows size_of(Translation& node) {
  return {node.constant(Type::kInt64, {},
                        [&](std::int64_t /*offset*/) { return node.input().elements(); })};
}

Flows constant_of_shape(Translation& node) {
  return {
      node.constant(node.inferred(0).type, node.inferred_shape(),
                    [value = node.number("value", 0)](std::int64_t /*offset*/) { return value; })};
}

Flows range(Translation& node) {
  const Shape shape = node.inferred_shape();
  const double start = node.numbers("start", 0).at(0);
  const double step = node.numbers("delta", 2).at(0);
  return {node.constant(node.input().type, shape,
                        [&](std::int64_t i) { return start + (static_cast<double>(i) * step); })};
}

Rule rounding(double (*function)(double)) {
  return [function](Translation& node) -> Flows {
    const std::vector<double>& values = known_values(node, 0);
    return {node.constant(node.input().type, node.input().sizes(),
                          [&](std::int64_t i) { return function(values[i]); })};
  };
}

Flows modulo(Translation& node) {
  const std::vector<double>& values = known_values(node, 0);
  const std::vector<double>& divisors = known_values(node, 1);
  if (divisors.size() != 1 || divisors[0] == 0) throw Unsupported(kNoSuchOp);
  return {node.constant(node.input().type, node.inferred_shape(), [&](std::int64_t i) {
    const double rest = std::fmod(values.at(i), divisors[0]);
    return node.integer("fmod", 0) == 0 && rest * divisors[0] < 0 ? rest + divisors[0] : rest;
  })};
}

Flows product_of_all(Translation& node) {
  const std::vector<double>& values = known_values(node, 0);
  if (node.input().rank() != 1) throw Unsupported(kNoSuchOp);
  return {node.constant(node.input().type, node.inferred_shape(), [&](std::int64_t /*offset*/) {
    return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies());
  })};
}

}  // namespace

Rules constant_rules() {
  return {{"Shape", shape_of},
          {"Size", size_of},
          {"ConstantOfShape", constant_of_shape},
          {"Range", range},
          {"Floor", rounding([](double x) { return std::floor(x); })},
          {"Ceil", rounding([](double x) { return std::ceil(x); })},
          {"Round", rounding([](double x) { return std::rint(x); })},
          {"Mod", modulo},
          {"ReduceProd", product_of_all}};
}

}  // namespace layer_bench::onnx
