#pragma once

#include <array>
#include <cstdint>

#include "layers/named_enum.h"

namespace layer_bench {

enum class MapFunction : std::uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kPow,
  kGreater,
  kLess,
  kExp,
  kSigmoid,
  kWhere,
  kFill
};

template <>
struct EnumNames<MapFunction> {
  static constexpr auto kKind = "op";
  static constexpr std::array kNames{"add",  "sub", "mul",     "div",   "pow", "greater",
                                     "less", "exp", "sigmoid", "where", "fill"};
};

}  // namespace layer_bench
