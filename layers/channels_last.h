#pragma once

#include <algorithm>
#include <vector>

namespace layer_bench {

// From one value for each of N, C and the spatial dimensions, to N, spatial, C.
template <class T>
std::vector<T> with_channels_last(std::vector<T> values) {
  std::rotate(values.begin() + 1, values.begin() + 2, values.end());
  return values;
}

}  // namespace layer_bench
