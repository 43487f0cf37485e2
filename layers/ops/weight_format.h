#pragma once

#include <cstdint>

#include "support/named_enum.h"

namespace layer_bench {

// How a product stores its weights. With the first two they are in the layer's own dtype, and
// --weights replaces any but `none`.
enum class WeightFormat : std::uint8_t {
  kNative,
  kNone,
  kInt8,
  kInt4,
  kFp8,
  kMxFp8,
  kMxFp4,
  kNvFp4
};
inline EnumWords words_of(WeightFormat /*enum*/) {
  return {"format of weights",
          {"native", "none", "int8", "int4", "fp8", "mxfp8", "mxfp4", "nvfp4"}};
}

}  // namespace layer_bench
