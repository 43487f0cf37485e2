#pragma once

#include <cstdint>

#include "layers/dtype.h"
#include "layers/shape.h"

namespace layer_bench {

// What a tensor is, without its values or its layout.
struct TensorSpec {
  Shape shape;
  DType dtype = DType::kFp32;

  std::int64_t elements() const { return product(shape); }
  std::int64_t bytes() const { return checked_multiply(elements(), bytes_per_element(dtype)); }
};

}  // namespace layer_bench
