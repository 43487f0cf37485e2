#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

// Storage types that C++20 lacks. Each rounds to nearest, and ties to even.
namespace layer_bench {

// The upper half of a float.
class BFloat16 {
 public:
  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t half_to_even = 0x7fffU + ((bits >> 16U) & 1U);
    bits_ = static_cast<std::uint16_t>(std::isnan(value) ? 0x7fc0U : (bits + half_to_even) >> 16U);
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16U); }

 private:
  std::uint16_t bits_;
};

// E4M3: no infinities, so it saturates.
class Float8 {
 public:
  static constexpr float kLargest = 448;

  Float8() = default;
  explicit Float8(float value) : bits_(std::signbit(value) ? kSign : 0) {
    if (std::isnan(value)) {
      bits_ = kNan;
      return;
    }
    const float size = std::min(std::abs(value), kLargest);
    const int exponent = std::max(std::ilogb(size), kLowestExponent);
    // The code counts steps of an eighth, so rounding up carries into the exponent by itself.
    bits_ |= ((exponent - kLowestExponent) * 8) +
             static_cast<int>(std::rint(std::ldexp(size, 3 - exponent)));
  }
  explicit operator float() const {
    const int code = bits_ & kNan;
    const int binade = std::max(code / 8, 1) - 1;
    const float size = code == kNan ? NAN
                                    : std::ldexp(static_cast<float>(code - (8 * binade)),
                                                 binade + kLowestExponent - 3);
    return (bits_ & kSign) != 0 ? -size : size;
  }

 private:
  static constexpr int kLowestExponent = -6;
  static constexpr std::uint8_t kSign = 0x80;
  static constexpr int kNan = 0x7f;

  std::uint8_t bits_;
};

// It saturates too.
class Int8 {
 public:
  Int8() = default;
  explicit Int8(float value)
      : value_(static_cast<std::int8_t>(std::rint(std::clamp(value, -128.0F, 127.0F)))) {}
  explicit operator float() const { return value_; }

 private:
  std::int8_t value_;
};

}  // namespace layer_bench
