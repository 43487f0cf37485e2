#include "layers/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

[[noreturn]] void throw_overflow() { throw InputError("a size overflows 64 bits"); }

}  // namespace

std::int64_t checked_add(std::int64_t left, std::int64_t right) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) throw_overflow();
  return sum;
}

std::int64_t checked_multiply(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) throw_overflow();
  return result;
}

std::int64_t product(std::span<const std::int64_t> factors) {
  return std::accumulate(factors.begin(), factors.end(), std::int64_t{1}, checked_multiply);
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1},
                      checked_multiply);
  return strides;
}

Shape channels_last_strides(const Shape& shape) {
  Shape strides = row_major_strides(shape);
  if (shape.size() < 3) return strides;
  strides[1] = 1;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) strides[axis] *= shape[1];
  return strides;
}

bool same_placement(const Shape& shape, const Shape& strides, const Shape& other_strides) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != other_strides[axis]) return false;
  }
  return true;
}

std::int64_t offset_of(const Index& index, const Shape& shape) {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    offset = (offset * shape[axis]) + index[axis];
  }
  return offset;
}

Index index_at(std::int64_t offset, const Shape& shape) {
  Index index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; offset /= shape[axis]) {
    index[axis] = offset % shape[axis];
  }
  return index;
}

std::string shape_text(const Shape& shape) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : shape) sizes.push_back(std::to_string(size));
  return join(sizes, "x");
}

Shape broadcast_shape(const Shape& first, const Shape& second) {
  Shape result = first;
  if (second.size() > result.size()) {
    result.insert(result.begin(), second.size() - result.size(), 1);
  }
  for (std::size_t i = 0; i < second.size(); ++i) {
    std::int64_t& size = result[result.size() - second.size() + i];
    if (size != second[i] && size != 1 && second[i] != 1) {
      throw InputError(fmt::format("the shapes {} and {} do not broadcast", shape_text(first),
                                   shape_text(second)));
    }
    size = std::max(size, second[i]);
  }
  return result;
}

Shape broadcast_strides(const Shape& input, const Shape& input_strides, std::size_t output_rank) {
  Shape strides(output_rank - input.size(), 0);
  for (std::size_t i = 0; i < input.size(); ++i) {
    strides.push_back(input[i] == 1 ? 0 : input_strides[i]);
  }
  return strides;
}

std::int64_t broadcast_offset(const Index& index, const Shape& input) {
  const Shape strides = broadcast_strides(input, row_major_strides(input), index.size());
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

}  // namespace layer_bench
