#pragma once

#include <optional>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"
#include "layers/ops/weight_format.h"

namespace layer_bench {

// A matrix of `channels` × `depth` weights in a narrow format, with a scale for each group of them.
//
// The weights are a tensor with a row for each channel. In 4 bits, two neighbours share an int8,
// with the first in its low half. The scales are a tensor of groups of the depth × groups of
// channels. An MX scale is an int8 that holds its biased exponent.
struct Packing {
  // Reads `weights` and `group_size`. None if the weights are in the layer's own dtype.
  static std::optional<Packing> of(const Attributes& given, std::int64_t channels,
                                   std::int64_t depth);

  bool has_4_bits() const;
  bool is_integer() const { return format <= WeightFormat::kInt4; }
  bool is_mx() const { return format == WeightFormat::kMxFp8 || format == WeightFormat::kMxFp4; }
  std::int64_t depth_groups() const { return divide_rounding_up(depth, depth_of_a_group); }
  std::int64_t channel_groups() const { return divide_rounding_up(channels, channels_of_a_group); }
  bool has_one_scale() const { return depth_groups() == 1 && channel_groups() == 1; }

  Record attributes() const;
  // With values that keep the sums near 1. Integers have their scales in the layer's dtype.
  Operand weights() const;
  Operand scales(DType dtype) const;
  // One weight times its scale, from the op's inputs at those places.
  double weight_at(const InputValues& values, std::size_t weights, std::size_t scales,
                   std::int64_t channel, std::int64_t place) const;

  WeightFormat format = WeightFormat::kInt8;
  std::int64_t channels = 0;
  std::int64_t depth = 0;
  std::int64_t channels_of_a_group = 1;
  std::int64_t depth_of_a_group = 0;
};

// An op's inputs as a kernel sees them that first rounds the data to the weights' format. Each row
// of the data has groups as deep as the weights', and their scales follow from their largest
// values. If the weights have only one scale, the data's is 1.
class QuantizedActivations final : public InputValues {
 public:
  QuantizedActivations(const InputValues& values, const Packing& packing)
      : values_(values), packing_(packing) {}

  double at(std::size_t input, std::int64_t offset) const override;

 private:
  float scale_of_group(std::int64_t first) const;

  const InputValues& values_;
  Packing packing_;
  // Of the latest group, since a sum reads its terms in order.
  mutable std::int64_t first_ = -1;
  mutable float scale_ = 1;
};

}  // namespace layer_bench
