#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <type_traits>

#ifdef __CUDACC__
#define LB_PORTABLE __host__ __device__
#else
#define LB_PORTABLE
#endif

// The elementwise functions as the kernels compute them, on a CPU and on a GPU alike. Each also has
// a row in elementwise.cpp, with its names and its reference.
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
  kIsNan,
  kCount
};

constexpr MapFunction kLastWith8BitForm = MapFunction::kEqual;
constexpr MapFunction kLastWithIndexForm = MapFunction::kWhere;

template <class Real>
LB_PORTABLE Real clamped(Real value, Real low, Real high) {
  const Real raised = value < low ? low : value;
  return raised > high ? high : raised;
}

template <class Real>
LB_PORTABLE Real error_function(Real value) {
#ifndef __CUDA_ARCH__
  // The C library's does not vectorise. Abramowitz and Stegun's 7.1.28 does, and is within 2e-6.
  if constexpr (std::is_same_v<Real, float>) {
    const float x = std::abs(value);
    float base = 0;
    for (const float weight : {0.0000430638F, 0.0002765672F, 0.0001520143F, 0.0092705272F,
                               0.0422820123F, 0.0705230784F, 1.0F}) {
      base = (base * x) + weight;
    }
    for (int squarings = 0; squarings < 4; ++squarings) base *= base;
    return std::copysign(1 - (1 / base), value);
  }
#endif
  return std::erf(value);
}

// 0.5 x (1 + tanh(u)) is x / (1 + exp(-2u)).
template <class Real>
LB_PORTABLE Real gelu_by_tanh(Real x) {
  constexpr auto kTwiceTheScale = static_cast<Real>(1.5957691216057308);  // 2 sqrt(2 / pi)
  constexpr auto kCubicWeight = static_cast<Real>(0.044715);
  return x / (1 + std::exp(-kTwiceTheScale * (x + (kCubicWeight * x * x * x))));
}

// `b` and `c` are the further inputs, or else the scalar or the constants.
template <class Real>
LB_PORTABLE Real apply(MapFunction function, Real a, Real b, Real c) {
  using enum MapFunction;
  // clang-format off
  switch (function) {
    case kAdd: return a + b;
    case kSub: return a - b;
    case kMin: return b < a ? b : a;
    case kMax: return b > a ? b : a;
    case kEqual: return a == b ? 1 : 0;
    case kMul: return a * b;
    case kDiv: return a / b;
    case kPow: return b == 2 ? a * a : std::pow(a, b);
    case kGreater: return a > b ? 1 : 0;
    case kLess: return a < b ? 1 : 0;
    case kExp: return std::exp(a);
    case kSigmoid: return 1 / (1 + std::exp(-a));
    case kWhere: return a != 0 ? b : c;
    case kGelu: return a * (1 + error_function(a * (std::numbers::sqrt2_v<Real> / 2))) / 2;
    case kGeluTanh: return gelu_by_tanh(a);
    case kSilu: return a / (1 + std::exp(-a));
    case kHardSwish: return a * clamped<Real>(a + 3, 0, 6) * (Real{1} / 6);
    case kHardSigmoid: return clamped<Real>((b * a) + c, 0, 1);
    case kLeakyRelu: return a < 0 ? b * a : a;
    case kClip: return clamped(a, b, c);
    case kTanh: return std::tanh(a);
    case kErf: return error_function(a);
    case kSqrt: return std::sqrt(a);
    case kAbs: return std::abs(a);
    case kLog: return std::log(a);
    case kIsNan: return std::isnan(a) ? 1 : 0;
    case kFill: case kCount: break;
  }
  // clang-format on
  return b;
}

}  // namespace layer_bench
