#include "layers/ops/broadcast.h"

#include <fmt/format.h>

#include <algorithm>

#include "layers/errors.h"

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

}  // namespace layer_bench
