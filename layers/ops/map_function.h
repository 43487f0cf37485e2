#pragma once

#include <array>
#include <cstdint>

#include "support/named_enum.h"

namespace layer_bench {

enum class MapFunction : std::uint8_t {
  kFill,
  kAdd,
  kSub,
  kMin,
  kMax,
  kEqual,
  kMul,
  kDiv,
  kGreater,
  kLess,
  kWhere,
  kPow,
  kExp,
  kSigmoid,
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
  kSqrt,
  kAbs,
  kLog,
  kIsNan
};

constexpr MapFunction kLastWith8BitForm = MapFunction::kEqual;
constexpr MapFunction kLastWithIndexForm = MapFunction::kWhere;

template <>
struct EnumNames<MapFunction> {
  static constexpr auto kKind = "op";
  static constexpr std::array kNames{
      "fill", "add",       "sub",  "min",        "max",          "equal",      "mul",
      "div",  "greater",   "less", "where",      "pow",          "exp",        "sigmoid",
      "gelu", "gelu_tanh", "silu", "hard_swish", "hard_sigmoid", "leaky_relu", "clip",
      "tanh", "erf",       "sqrt", "abs",        "log",          "is_nan"};
};

}  // namespace layer_bench
