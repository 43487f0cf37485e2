#pragma once

#include <array>
#include <cstdint>

#include "support/named_enum.h"

namespace layer_bench {

enum class ReduceFunction : std::uint8_t { kSum, kMean, kMax, kMin };

template <>
struct EnumNames<ReduceFunction> {
  static constexpr auto kKind = "op";
  static constexpr std::array kNames{"reduce_sum", "reduce_mean", "reduce_max", "reduce_min"};
};

}  // namespace layer_bench
