#pragma once

#include <array>
#include <cstdint>

#include "support/named_enum.h"

namespace layer_bench {

// What lies past the end of an axis.
enum class Border : std::uint8_t { kConstant, kEdge, kReflect, kWrap };

template <>
struct EnumNames<Border> {
  static constexpr auto kKind = "mode";
  static constexpr std::array kNames{"constant", "edge", "reflect", "wrap"};
};

}  // namespace layer_bench
