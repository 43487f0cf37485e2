#pragma once

#include <array>
#include <cstdint>

#include "layers/named_enum.h"

namespace layer_bench {

enum class MapFunction : std::uint8_t {
  kFill,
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
  // Those above are Elementwise's, and those below Activation's.
  kGelu,
  kGeluTanh,
  kSilu,
  kHardSwish,
  kHardSigmoid,
  kLeakyRelu,
  kClip,
  kTanh,
  kErf,
  kSqrt
};

template <>
struct EnumNames<MapFunction> {
  static constexpr auto kKind = "op";
  static constexpr std::array kNames{
      "fill",       "add",          "sub",        "mul",   "div",  "pow",       "greater",
      "less",       "exp",          "sigmoid",    "where", "gelu", "gelu_tanh", "silu",
      "hard_swish", "hard_sigmoid", "leaky_relu", "clip",  "tanh", "erf",       "sqrt"};
};

}  // namespace layer_bench
