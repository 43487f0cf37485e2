#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace layer_bench {

using Shape = std::vector<std::int64_t>;  // N, C, then spatial, whatever the layout in memory
using Index = std::vector<std::int64_t>;  // one element's place in a shape

constexpr std::size_t kMaxRank = 8;

// These throw InputError when the result does not fit 64 bits.
std::int64_t checked_add(std::int64_t left, std::int64_t right);
std::int64_t checked_multiply(std::int64_t left, std::int64_t right);
std::int64_t product(std::span<const std::int64_t> factors);

constexpr std::int64_t divide_rounding_up(std::int64_t amount, std::int64_t divisor) {
  return (amount / divisor) + (amount % divisor > 0 ? 1 : 0);
}

constexpr std::int64_t rounded_up(std::int64_t amount, std::int64_t step) {
  return divide_rounding_up(amount, step) * step;
}

// Strides in elements: last dimension fastest, or dimension 1 fastest.
Shape row_major_strides(const Shape& shape);
Shape channels_last_strides(const Shape& shape);
inline Shape image_strides(const Shape& shape, bool channels_last) {
  return channels_last ? channels_last_strides(shape) : row_major_strides(shape);
}

// Whether two sets of strides put every element of the shape in the same place.
bool same_placement(const Shape& shape, const Shape& strides, const Shape& other_strides);

// Between an index and its row-major offset.
std::int64_t offset_of(const Index& index, const Shape& shape);
Index index_at(std::int64_t offset, const Shape& shape);

// "1x3x224x224"
std::string shape_text(const Shape& shape);

// Broadcasts two shapes as NumPy does. Throws InputError if they do not fit.
Shape broadcast_shape(const Shape& first, const Shape& second);

// An input's strides over each dimension of the output, with 0 where it is broadcast.
Shape broadcast_strides(const Shape& input, const Shape& input_strides, std::size_t output_rank);

// The row-major offset of the input's element that stands at that index of the output.
std::int64_t broadcast_offset(const Index& index, const Shape& input);

}  // namespace layer_bench
