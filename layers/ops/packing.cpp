#include "layers/ops/packing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "layers/narrow_floats.h"

namespace layer_bench {
namespace {

constexpr int kExponentBias = 127;  // of E8M0
constexpr double kSmallestFp8 = 0x1p-9;
constexpr std::array kFp4Sizes{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};  // of E2M1, by their codes

// A tie goes to the even code.
double nearest_fp4(double value) {
  std::size_t best = 0;
  for (std::size_t code = 1; code < kFp4Sizes.size(); ++code) {
    const double gain =
        std::abs(std::abs(value) - kFp4Sizes[best]) - std::abs(std::abs(value) - kFp4Sizes[code]);
    if (gain > 0 || (gain == 0 && code % 2 == 0)) best = code;
  }
  return std::copysign(kFp4Sizes[best], value);
}

// The channels and the depth of a group. 0 stands for all.
Shape usual_group(WeightFormat format, std::int64_t depth) {
  using enum WeightFormat;
  if (format == kInt8) return {1, 0};
  if (format == kInt4) return {1, depth % 32 == 0 ? std::gcd(depth, 128) : 128};
  if (format == kFp8) return {0, 0};
  return {1, format == kNvFp4 ? 16 : 32};
}

Shape group_asked(const Value* size, WeightFormat format, std::int64_t depth) {
  Shape usual = usual_group(format, depth);
  if (size == nullptr || *size == 0) return usual;
  Shape group{1, 0};
  if (*size == "tensor") {
    group[0] = 0;
  } else if (size->as<List>() != nullptr) {
    group = Attributes({{"group_size", *size}}).per_dimension("group_size", 2);
  } else if (size->as<std::int64_t>() != nullptr) {
    group[1] = integer_at_least(1, *size, "group_size");
  } else if (*size != "channel") {
    throw AttributeError("group_size", "must be a number, a pair, 'channel' or 'tensor', not '" +
                                           size->text() + "'");
  }
  if (format >= WeightFormat::kMxFp8 && group != usual) {
    throw AttributeError("group_size",
                         fmt::format("is always {} in {}", usual[1], name_of(format)));
  }
  return group;
}

}  // namespace

std::optional<Packing> Packing::of(const Attributes& given, std::int64_t channels,
                                   std::int64_t depth) {
  const auto format = given.choice<WeightFormat>("weights", WeightFormat::kNative);
  if (format <= WeightFormat::kNone) return std::nullopt;
  const Shape group = group_asked(given.find("group_size"), format, depth);
  const Packing packing{format, channels, depth,
                        group[0] == 0 ? channels : std::min(group[0], channels),
                        group[1] == 0 ? depth : std::min(group[1], depth)};
  if (packing.has_4_bits() && depth % 2 != 0) {
    throw AttributeError("weights", fmt::format("is {}, which needs an even depth, and not {}",
                                                name_of(format), depth));
  }
  return packing;
}

bool Packing::has_4_bits() const {
  return format == WeightFormat::kInt4 || format >= WeightFormat::kMxFp4;
}

Record Packing::attributes() const {
  return {{"weights", name_of(format)},
          {"group_size", channels_of_a_group == 1
                             ? Value(depth_of_a_group)
                             : Value(Shape{channels_of_a_group, depth_of_a_group})}};
}

Operand Packing::weights() const {
  const bool is_fp8 = !has_4_bits() && !is_integer();
  return {{{channels, has_4_bits() ? depth / 2 : depth}, is_fp8 ? DType::kFp8 : DType::kInt8},
          Role::kParameter};
}

Operand Packing::scales(DType dtype) const {
  const double largest_weight = has_4_bits() ? 6 : unit_of(weights().dtype);
  const double usual = std::sqrt(3 / static_cast<double>(depth)) / largest_weight;
  Operand operand{{{depth_groups(), channel_groups()}, DType::kFp32},
                  Role::kStatistic,
                  0.6 * usual,
                  1.4 * usual};
  if (is_integer() && dtype != DType::kTf32) operand.dtype = dtype;
  if (format == WeightFormat::kNvFp4) {
    operand.dtype = DType::kFp8;
    operand.low = std::max(operand.low, kSmallestFp8);
    operand.high = std::max(operand.high, 2 * kSmallestFp8);
  } else if (is_mx()) {
    operand.dtype = DType::kInt8;
    operand.generate = [highest = std::min(0, std::ilogb(usual) + 1)](std::int64_t offset,
                                                                      const Random& random) {
      return kExponentBias + highest - std::floor(3 * random(offset));
    };
  }
  return operand;
}

double Packing::weight_at(const InputValues& values, std::size_t weights, std::size_t scales,
                          std::int64_t channel, std::int64_t place) const {
  double scale = values.at(
      scales, (place / depth_of_a_group * channel_groups()) + (channel / channels_of_a_group));
  if (is_mx()) scale = std::exp2(scale - kExponentBias);
  const std::int64_t offset = (channel * depth) + place;
  if (!has_4_bits()) return scale * values.at(weights, offset);
  const auto pair = static_cast<std::uint8_t>(std::lround(values.at(weights, offset / 2)));
  const int code = offset % 2 == 0 ? pair % 16 : pair / 16;
  if (is_integer()) return scale * (code < 8 ? code : code - 16);
  return scale * (code < 8 ? kFp4Sizes.at(code) : -kFp4Sizes.at(code - 8));
}

// In fp32, as a kernel works, so that values near a tie fall the same way.
float QuantizedActivations::scale_of_group(std::int64_t first) const {
  if (packing_.has_one_scale() && packing_.format == WeightFormat::kFp8) return 1;
  const std::int64_t count =
      std::min(packing_.depth_of_a_group, packing_.depth - (first % packing_.depth));
  float largest = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    largest = std::max(largest, std::abs(static_cast<float>(values_.at(0, first + i))));
  }
  if (packing_.has_4_bits()) {
    return static_cast<float>(std::max(round_to(DType::kFp8, largest / 6), kSmallestFp8));
  }
  const float scale = std::max(largest / Float8::kLargest, 0x1p-100F);
  return packing_.is_mx() ? static_cast<float>(std::exp2(std::ceil(std::log2(double{scale}))))
                          : scale;
}

double QuantizedActivations::at(std::size_t input, std::int64_t offset) const {
  const double value = values_.at(input, offset);
  if (input != 0) return value;
  const std::int64_t first = offset - (offset % packing_.depth % packing_.depth_of_a_group);
  if (std::exchange(first_, first) != first) scale_ = scale_of_group(first);
  const float scaled = static_cast<float>(value) / scale_;
  return scale_ * (packing_.has_4_bits() ? nearest_fp4(scaled) : round_to(DType::kFp8, scaled));
}

}  // namespace layer_bench
