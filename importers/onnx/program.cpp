#include "importers/onnx/program.h"

#include <fmt/format.h>

#include "support/errors.h"

namespace layer_bench::onnx {

const Shape& Flow::sizes() const {
  if (shape) return *shape;
  throw Unsupported(lost_at.empty() ? fmt::format("the shape of '{}' is unknown", name)
                                    : "the shape of its input is unknown after " + lost_at);
}

DType Flow::dtype() const {
  if (!lost_at.empty()) sizes();
  if (const std::optional<DType> known = dtype_for(type)) return *known;
  throw Unsupported(
      fmt::format("there is no dtype for ONNX's element type {}", static_cast<int>(type)));
}

}  // namespace layer_bench::onnx
