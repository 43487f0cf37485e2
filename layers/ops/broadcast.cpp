#include "layers/ops/broadcast.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "support/errors.h"

namespace layer_bench {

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
