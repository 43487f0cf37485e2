#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/named_enum.h"

namespace layer_bench {

// tf32 is stored as fp32, and lets matrix units round the factors of a product to 10 bits.
// fp8 is E4M3. The last two hold indices and masks.
enum class DType : std::uint8_t { kFp32, kTf32, kFp16, kBf16, kFp64, kInt8, kFp8, kInt32, kInt64 };
inline EnumWords words_of(DType /*enum*/) {
  return {"dtype", {"fp32", "tf32", "fp16", "bf16", "fp64", "int8", "fp8", "int32", "int64"}};
}

std::int64_t bytes_per_element(DType dtype);

constexpr bool is_8_bit(DType dtype) { return dtype == DType::kInt8 || dtype == DType::kFp8; }
constexpr bool is_index_type(DType dtype) {
  return dtype == DType::kInt32 || dtype == DType::kInt64;
}
constexpr bool is_integer(DType dtype) { return dtype == DType::kInt8 || is_index_type(dtype); }

// The stored value that stands for 1.
constexpr double unit_of(DType dtype) { return is_integer(dtype) ? 127 : 1; }

// The type in which sums are formed, and in which per-channel statistics are kept.
constexpr DType accumulator_of(DType dtype) {
  return dtype == DType::kFp64 || is_index_type(dtype) ? DType::kFp64 : DType::kFp32;
}

// Between numbers and a dtype's bytes, rounding to nearest, or for the index types toward zero.
// `bytes` holds `values.size()` elements.
void encode(DType dtype, std::span<const double> values, std::byte* bytes);
void decode(DType dtype, const std::byte* bytes, std::span<double> values);

// The number that `encode` would store.
double round_to(DType dtype, double value);

// False if storing the value would overflow. The 8-bit types saturate instead.
inline bool fits(DType dtype, double value) {
  if (!is_index_type(dtype)) return std::isfinite(round_to(dtype, value));
  return std::abs(value) < (dtype == DType::kInt32 ? 0x1p31 : 0x1p63);
}

}  // namespace layer_bench
