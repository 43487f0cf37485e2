#pragma once

#include <cstdint>

#include "support/named_enum.h"

namespace layer_bench {

enum class LayoutChoice : std::uint8_t { kAuto, kNchw, kNhwc };
inline EnumWords words_of(LayoutChoice /*enum*/) { return {"layout", {"auto", "nchw", "nhwc"}}; }

}  // namespace layer_bench
