#pragma once

#include <array>
#include <cstdint>

#include "support/named_enum.h"

namespace layer_bench {

enum class LayoutChoice : std::uint8_t { kAuto, kNchw, kNhwc };

template <>
struct EnumNames<LayoutChoice> {
  static constexpr auto kKind = "layout";
  static constexpr std::array kNames{"auto", "nchw", "nhwc"};
};

}  // namespace layer_bench
