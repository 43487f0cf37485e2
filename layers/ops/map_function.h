#pragma once

#include <cfloat>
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
// a row in elementwise_table.cpp, with its names and its reference.
namespace layer_bench {

// clang-format off
enum class MapFunction : std::uint8_t {
  // These have a form in every dtype,
  kFill, kAdd, kSub, kMin, kMax, kEqual, kNotEqual, kGreater, kLess, kGreaterEqual, kLessEqual,
  kWhere, kMaskedFill,
  // these in all but those of 8 bits,
  kMul, kDiv, kAbs, kClip, kSign,
  kMod, kFmod, kFloorDiv, kBitwiseAnd, kBitwiseOr, kBitwiseXor,
  // and the rest only in floating point.
  kPow, kExp, kSigmoid, kGelu, kGeluTanh, kQuickGelu, kBiasGelu, kBiasGeluTanh, kSilu, kHardSwish,
  kHardSigmoid, kLeakyRelu, kPrelu, kElu, kSoftplus, kMish, kTanh, kErf, kSqrt, kLog, kIsNan, kLerp,
  kAddProduct, kAddQuotient, kReluGradient,
  kSelu, kCelu, kSoftsign, kLogSigmoid, kThresholdedRelu, kShrink, kFloor, kCeil, kRound, kTrunc,
  kSin, kCos, kTan, kAsin, kAcos, kAtan, kAtan2, kSinh, kCosh, kAsinh, kAcosh, kAtanh, kLog1p, kLog2,
  kLog10, kExpm1, kExp2, kErfc, kLogit, kIsInf, kNanToNum,
  kCount
};
// clang-format on

constexpr MapFunction kLastWith8BitForm = MapFunction::kMaskedFill;
constexpr MapFunction kLastWithIndexForm = MapFunction::kBitwiseXor;

// A GPU runs these in a kernel apart, since their long code would take registers from the others.
constexpr MapFunction kFirstRareWithIndexForm = MapFunction::kMod;
constexpr MapFunction kFirstRareReal = MapFunction::kSelu;
LB_PORTABLE constexpr bool is_rare(MapFunction function) {
  return function >= kFirstRareReal ||
         (function >= kFirstRareWithIndexForm && function <= kLastWithIndexForm);
}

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

template <class Real>
constexpr auto kGeluScale = static_cast<Real>(1.5957691216057308);  // 2 sqrt(2 / pi)
template <class Real>
constexpr auto kGeluCubic = static_cast<Real>(0.044715);

// 0.5 x (1 + tanh(u)) is x / (1 + exp(-2u)).
template <class Real>
LB_PORTABLE Real gelu_by_tanh(Real x) {
  return x / (1 + std::exp(-kGeluScale<Real> * (x + (kGeluCubic<Real> * x * x * x))));
}

template <class Real>
LB_PORTABLE Real gelu_by_erf(Real x) {
  return x * (1 + error_function(x * (std::numbers::sqrt2_v<Real> / 2))) / 2;
}

template <class Real>
LB_PORTABLE Real softplus(Real x) {
  return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x)));
}

// With the divisor's sign, as in Python.
template <class Real>
LB_PORTABLE Real floored_remainder(Real a, Real b) {
  const Real rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class Real>
LB_PORTABLE Real by_sign(Real test, Real if_negative, Real otherwise) {
  return test < 0 ? if_negative : otherwise;
}

// `b` and `c` are the further inputs, or else the scalar or the constants.
template <class Real>
LB_PORTABLE Real apply_common(MapFunction function, Real a, Real b, Real c) {
  using enum MapFunction;
  // clang-format off
  switch (function) {
    case kAdd: return a + b;
    case kSub: return a - b;
    case kMin: return b < a ? b : a;
    case kMax: return b > a ? b : a;
    case kEqual: return a == b;
    case kNotEqual: return a != b;
    case kGreater: return a > b;
    case kLess: return a < b;
    case kGreaterEqual: return a >= b;
    case kLessEqual: return a <= b;
    case kWhere: return a != 0 ? b : c;
    case kMaskedFill: return b != 0 ? c : a;
    case kMul: return a * b;
    case kDiv: return a / b;
    case kAbs: return std::abs(a);
    case kClip: return clamped(a, b, c);
    case kSign: return static_cast<Real>(a > 0) - static_cast<Real>(a < 0);
    case kPow: return b == 2 ? a * a : std::pow(a, b);
    case kExp: return std::exp(a);
    case kSigmoid: return 1 / (1 + std::exp(-a));
    case kGelu: return gelu_by_erf(a);
    case kGeluTanh: return gelu_by_tanh(a);
    case kQuickGelu: return a / (1 + std::exp(-b * a));
    case kBiasGelu: return gelu_by_erf(a + b);
    case kBiasGeluTanh: return gelu_by_tanh(a + b);
    case kSilu: return a / (1 + std::exp(-a));
    case kHardSwish: return a * clamped<Real>(a + 3, 0, 6) * (Real{1} / 6);
    case kHardSigmoid: return clamped<Real>((b * a) + c, 0, 1);
    case kLeakyRelu: case kPrelu: return by_sign(a, b * a, a);
    case kElu: return by_sign(a, b * (std::exp(a) - 1), a);
    case kSoftplus: return softplus(a);
    case kMish: return a * std::tanh(softplus(a));
    case kTanh: return std::tanh(a);
    case kErf: return error_function(a);
    case kSqrt: return std::sqrt(a);
    case kLog: return std::log(a);
    case kIsNan: return std::isnan(a);
    case kLerp: return a + (c * (b - a));
    case kAddProduct: return a + (b * c);
    case kAddQuotient: return a + (b / c);
    case kReluGradient: return b > 0 ? a : 0;
    default: return b;  // kFill
  }
  // clang-format on
}

template <class Real>
LB_PORTABLE Real apply_rare(MapFunction function, Real a, Real b, Real c) {
  using enum MapFunction;
  const auto whole = [](Real value) { return static_cast<std::int64_t>(value); };
  // clang-format off
  switch (function) {
    case kMod: return floored_remainder(a, b);
    case kFmod: return std::fmod(a, b);
    case kFloorDiv: return std::rint((a - floored_remainder(a, b)) / b);
    case kBitwiseAnd: return static_cast<Real>(whole(a) & whole(b));
    case kBitwiseOr: return static_cast<Real>(whole(a) | whole(b));
    case kBitwiseXor: return static_cast<Real>(whole(a) ^ whole(b));
    case kSelu: return c * by_sign(a, b * std::expm1(a), a);
    case kCelu: return by_sign(a, b * std::expm1(a / b), a);
    case kSoftsign: return a / (1 + std::abs(a));
    case kLogSigmoid: return -softplus(-a);
    case kThresholdedRelu: return a > b ? a : 0;
    case kShrink: return std::abs(a) > b ? by_sign(a, a + c, a - c) : 0;
    case kFloor: return std::floor(a);
    case kCeil: return std::ceil(a);
    case kRound: return std::rint(a);
    case kTrunc: return std::trunc(a);
    case kSin: return std::sin(a);
    case kCos: return std::cos(a);
    case kTan: return std::tan(a);
    case kAsin: return std::asin(a);
    case kAcos: return std::acos(a);
    case kAtan: return std::atan(a);
    case kAtan2: return std::atan2(a, b);
    case kSinh: return std::sinh(a);
    case kCosh: return std::cosh(a);
    case kAsinh: return std::asinh(a);
    case kAcosh: return std::acosh(a);
    case kAtanh: return std::atanh(a);
    case kLog1p: return std::log1p(a);
    case kLog2: return std::log2(a);
    case kLog10: return std::log10(a);
    case kExpm1: return std::expm1(a);
    case kExp2: return std::exp2(a);
    case kErfc: return std::erfc(a);
    case kLogit: return std::log(a / (1 - a));
    case kIsInf: return std::isinf(a);
    case kNanToNum: return std::isnan(a) ? 0 : clamped(a, -b, b);
    default: return b;
  }
  // clang-format on
}

template <MapFunction kFunction, class Real>
LB_PORTABLE Real apply(Real a, Real b, Real c) {
  if constexpr (is_rare(kFunction)) {
    return apply_rare(kFunction, a, b, c);
  } else {
    return apply_common(kFunction, a, b, c);
  }
}

}  // namespace layer_bench
