#include "layers/dtype.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace layer_bench {
namespace {

// The upper half of a float.
class BFloat16 {
 public:
  BFloat16() = default;
  explicit BFloat16(double value) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    const std::uint32_t half_to_even = 0x7fffU + ((bits >> 16U) & 1U);
    bits_ = static_cast<std::uint16_t>(std::isnan(value) ? 0x7fc0U : (bits + half_to_even) >> 16U);
  }
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16U); }

 private:
  std::uint16_t bits_ = 0;
};

// Calls `visitor` with a value of the C++ type that stores the dtype.
auto visit_storage(DType dtype, const auto& visitor) {
  switch (dtype) {
    case DType::kFp16:
      return visitor(_Float16{});
    case DType::kBf16:
      return visitor(BFloat16{});
    case DType::kFp64:
      return visitor(double{});
    case DType::kFp32:
    case DType::kTf32:
      break;
  }
  return visitor(float{});
}

}  // namespace

std::int64_t bytes_per_element(DType dtype) {
  return visit_storage(dtype, [](auto element) { return std::int64_t{sizeof element}; });
}

void encode(DType dtype, std::span<const double> values, std::byte* bytes) {
  visit_storage(dtype, [values, bytes]<class Element>(Element /*type*/) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto element = static_cast<Element>(values[i]);
      std::memcpy(bytes + (i * sizeof element), &element, sizeof element);
    }
  });
}

void decode(DType dtype, const std::byte* bytes, std::span<double> values) {
  visit_storage(dtype, [values, bytes](auto element) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&element, bytes + (i * sizeof element), sizeof element);
      values[i] = static_cast<double>(element);
    }
  });
}

double round_to(DType dtype, double value) {
  return visit_storage(dtype, [value]<class Element>(Element /*type*/) {
    return static_cast<double>(static_cast<Element>(value));
  });
}

}  // namespace layer_bench
