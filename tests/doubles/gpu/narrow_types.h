#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

// The types of the OCP's microscaling formats, and int4, by their bits.
namespace layer_bench::gpu_double {

enum class NarrowType : std::uint8_t { kE8M0, kE2M1, kInt4 };

constexpr std::int64_t bits_of(NarrowType type) { return type == NarrowType::kE8M0 ? 8 : 4; }

// Of two elements in a byte, the first is in its low bits.
inline double narrow_number_at(NarrowType type, const void* data, std::int64_t offset) {
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  if (type == NarrowType::kE8M0) return std::ldexp(1.0, bytes[offset] - 127);
  const int bits = (bytes[offset / 2] >> (4 * (offset % 2))) & 15;
  if (type == NarrowType::kInt4) return (bits & 7) - (bits & 8);
  const int exponent = (bits >> 1) & 3;
  const double fraction = (bits & 1) / 2.0;
  const double size = exponent == 0 ? fraction : std::ldexp(1 + fraction, exponent - 1);
  return (bits & 8) == 0 ? size : -size;
}

}  // namespace layer_bench::gpu_double
