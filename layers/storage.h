#pragma once

#include <type_traits>

#include "layers/dtype.h"
#include "layers/narrow_floats.h"

namespace layer_bench {

// The type that the host computes in, for elements stored as T.
template <class T>
using RealFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

// Calls `visitor` with a value of the C++ type that stores the dtype on the host.
auto visit_storage(DType dtype, const auto& visitor) {
  switch (dtype) {
    case DType::kFp16:
      return visitor(_Float16{});
    case DType::kBf16:
      return visitor(BFloat16{});
    case DType::kFp64:
      return visitor(double{});
    case DType::kInt8:
      return visitor(Int8{});
    case DType::kFp8:
      return visitor(Float8{});
    case DType::kFp32:
    case DType::kTf32:
      break;
  }
  return visitor(float{});
}

}  // namespace layer_bench
