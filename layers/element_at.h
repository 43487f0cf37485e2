#pragma once

#include <cstring>

#include "layers/dtype.h"

namespace layer_bench {

// One element of what `encode` wrote. fp32 is inline, since a model's weights are read one by one.
inline double element_at(DType dtype, const std::byte* bytes, std::int64_t offset) {
  if (dtype == DType::kFp32) {
    float single = 0;
    std::memcpy(&single, bytes + (offset * std::int64_t{sizeof single}), sizeof single);
    return single;
  }
  double value = 0;
  decode(dtype, bytes + (offset * bytes_per_element(dtype)), {&value, 1});
  return value;
}

}  // namespace layer_bench
