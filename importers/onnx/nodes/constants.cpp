#include <algorithm>

#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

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

}  // namespace

Rules constant_rules() {
  return {{"Shape", shape_of},
          {"Size", size_of},
          {"ConstantOfShape", constant_of_shape},
          {"Range", range}};
}

}  // namespace layer_bench::onnx
