#include "layers/ops/elementwise_table.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace layer_bench {
namespace {

using Definition = Elementwise::Definition;
using enum Definition::Inputs;
using enum MapFunction;

// Where a function nears 0 by a difference, a kernel's error follows the size of what `cancels`.
Expected rounded(double value, double cancels = 0) {
  return {.value = value, .terms = 1, .sum_of_squares = std::max(value * value, cancels * cancels)};
}

Expected sum_of(double left, double right) {
  Expected sum = rounded(left);
  sum.add(right);
  return sum;
}

Expected flag_for(bool holds) { return {.value = holds ? 1.0 : 0.0}; }

Expected gelu_tanh_of(double x) {
  constexpr double kCubicWeight = 0.044715;
  const double cubic = x + (kCubicWeight * x * x * x);
  return rounded(x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * cubic)) / 2, x / 2);
}

Expected gelu_of(double x) { return rounded(x * std::erfc(-x / std::numbers::sqrt2) / 2, x / 2); }

double softplus_of(double x) { return x > 40 ? x : std::log1p(std::exp(x)); }

double whole_bits(double a, double b, const auto& combine) {
  return static_cast<double>(combine(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
}

constexpr double kUnbounded = std::numeric_limits<float>::max();
constexpr double kSeluAlpha = 1.6732632423543772;
constexpr double kSeluGamma = 1.0507009873554805;

// clang-format off
constexpr auto kDefinitions = std::to_array<Definition>({
    {.function = kGelu, .names = {.ours = "gelu", .aten = "gelu"},
     .reference = [](auto at) { return gelu_of(at.a); }, .flops = 5, .is_fusable = true},
    {.function = kGeluTanh, .names = {"gelu_tanh"},
     .reference = [](auto at) { return gelu_tanh_of(at.a); }, .flops = 9, .is_fusable = true},
    {.function = kSilu, .names = {.ours = "silu", .synonyms = "swish", .aten = "silu"},
     .reference = [](auto at) { return rounded(at.a / (1 + std::exp(-at.a))); },
     .flops = 4, .is_fusable = true},
    {.function = kHardSwish, .names = {"hard_swish", "", "HardSwish", "hardswish"},
     .reference = [](auto at) {
       return rounded(at.a * std::clamp(at.a + 3, 0., 6.) / 6, at.a / 2);
     },
     .flops = 5, .is_fusable = true},
    {.function = kHardSigmoid, .names = {"hard_sigmoid", "", "HardSigmoid", "hardsigmoid"},
     .reference = [](auto at) {
       return rounded(std::clamp((at.b * at.a) + at.c, 0., 1.), 0.5);
     },
     .flops = 4, .is_fusable = true,
     .constants = {{{"slope", 1.0 / 6, "alpha", 0.2}, {"offset", 0.5, "beta", 0.5}}}},
    {.function = kLeakyRelu, .names = {"leaky_relu", "", "LeakyRelu", "leaky_relu"},
     .reference = [](auto at) { return rounded(at.a < 0 ? at.b * at.a : at.a); },
     .flops = 2, .is_fusable = true, .constants = {{{"slope", 0.01, "alpha", 0.01}}}},
    {.function = kClip, .names = {"clip", "clamp"},
     .reference = [](auto at) { return rounded(std::clamp(at.a, at.b, at.c)); },
     .flops = 2, .is_fusable = true, .low = -8, .high = 8,
     .constants = {{{"min", -kUnbounded}, {"max", kUnbounded}}}},
    {.function = kTanh, .names = {"tanh", "", "Tanh", "tanh"},
     .reference = [](auto at) { return rounded(std::tanh(at.a)); }, .is_fusable = true},
    {.function = kErf, .names = {"erf", "", "Erf", "erf"},
     .reference = [](auto at) { return rounded(std::erf(at.a)); }},
    {.function = kSqrt, .names = {"sqrt", "", "Sqrt", "sqrt"},
     .reference = [](auto at) { return rounded(std::sqrt(at.a)); }, .low = 0.25},
    {.function = kAbs, .names = {"abs", "", "Abs", "abs"},
     .reference = [](auto at) { return rounded(std::abs(at.a)); }},
    {.function = kLog, .names = {"log", "", "Log", "log"},
     .reference = [](auto at) { return rounded(std::log(at.a), 0.5); }, .low = 0.25},
    {.function = kIsNan, .names = {"is_nan", "", "IsNaN", "isnan"},
     .reference = [](auto at) { return rounded(std::isnan(at.a) ? 1 : 0); }},
    {.function = kAdd, .names = {"add", "", "Add Sum", "add"},
     .reference = [](auto at) { return sum_of(at.a, at.b); },
     .inputs = kTwo, .commutes = true},
    {.function = kSub, .names = {"sub", "subtract", "Sub", "sub"},
     .reference = [](auto at) { return sum_of(at.a, -at.b); }, .inputs = kTwo},
    {.function = kMul, .names = {"mul", "multiply", "Mul", "mul"},
     .reference = [](auto at) { return rounded(at.a * at.b); },
     .inputs = kTwo, .commutes = true},
    {.function = kDiv, .names = {"div", "", "Div", "div"},
     .reference = [](auto at) { return rounded(at.a / at.b); }, .inputs = kTwo},
    {.function = kPow, .names = {"pow", "", "Pow"},
     .reference = [](auto at) { return rounded(std::pow(at.a, at.b)); }, .inputs = kTwo},
    {.function = kMin, .names = {"min", "", "Min And", "minimum fmin"},
     .reference = [](auto at) { return Expected{round_to(at.dtype, std::min(at.a, at.b))}; },
     .inputs = kTwo, .commutes = true},
    {.function = kMax, .names = {"max", "", "Max Or", "maximum fmax"},
     .reference = [](auto at) { return Expected{round_to(at.dtype, std::max(at.a, at.b))}; },
     .inputs = kTwo, .commutes = true},
    {.function = kEqual, .names = {"equal", "", "Equal", "eq"},
     .reference = [](auto at) { return flag_for(at.a == at.b); },
     .inputs = kTwo, .commutes = true, .is_decision = true},
    {.function = kGreater, .names = {"greater", "", "Greater", "gt"},
     .reference = [](auto at) { return flag_for(at.a > at.b); },
     .inputs = kTwo, .is_decision = true},
    {.function = kLess, .names = {"less", "", "Less", "lt"},
     .reference = [](auto at) { return flag_for(at.a < at.b); },
     .inputs = kTwo, .is_decision = true},
    {.function = kExp, .names = {"exp", "", "Exp", "exp"},
     .reference = [](auto at) { return rounded(std::exp(at.a)); }, .inputs = kOne},
    {.function = kSigmoid, .names = {"sigmoid", "", "Sigmoid", "sigmoid"},
     .reference = [](auto at) { return rounded(1 / (1 + std::exp(-at.a))); },
     .inputs = kOne, .flops = 3, .is_fusable = true},
    {.function = kWhere, .names = {"where"},
     .reference = [](auto at) { return Expected{at.a != 0 ? at.b : at.c}; },
     .inputs = kThree, .flops = 0},
    {.function = kFill, .names = {.ours = "fill", .aten = "fill zero"},
     .reference = [](auto at) { return Expected{round_to(at.dtype, at.b)}; },
     .inputs = kOne, .constants = {{{"value"}}}},
    {.function = kNotEqual, .names = {"not_equal", "", "Xor", "ne"},
     .reference = [](auto at) { return flag_for(at.a != at.b); },
     .inputs = kTwo, .commutes = true, .is_decision = true},
    {.function = kGreaterEqual, .names = {"greater_equal", "", "GreaterOrEqual", "ge"},
     .reference = [](auto at) { return flag_for(at.a >= at.b); },
     .inputs = kTwo, .is_decision = true},
    {.function = kLessEqual, .names = {"less_equal", "", "LessOrEqual", "le"},
     .reference = [](auto at) { return flag_for(at.a <= at.b); },
     .inputs = kTwo, .is_decision = true},
    {.function = kMaskedFill, .names = {"masked_fill"},
     .reference = [](auto at) { return Expected{at.b != 0 ? round_to(at.dtype, at.c) : at.a}; },
     .inputs = kMasked, .flops = 0, .constants = {{{nullptr, 1}, {"value"}}}},
    {.function = kSign, .names = {"sign", "", "Sign", "sign sgn"},
     .reference = [](auto at) { return Expected{at.a == 0 ? 0 : std::copysign(1.0, at.a)}; },
     .is_decision = true},
    {.function = kMod, .names = {"mod", "remainder", "", "remainder"},
     .reference = [](auto at) { return rounded(floored_remainder(at.a, at.b), at.b); },
     .inputs = kTwo, .is_decision = true},
    {.function = kFmod, .names = {"fmod", "", "", "fmod"},
     .reference = [](auto at) { return rounded(std::fmod(at.a, at.b)); },
     .inputs = kTwo, .is_decision = true},
    {.function = kFloorDiv, .names = {"floor_div", "floordivide", "", "floor_divide"},
     .reference = [](auto at) { return rounded(std::floor(at.a / at.b)); },
     .inputs = kTwo, .is_decision = true},
    {.function = kBitwiseAnd, .names = {"bitwise_and", "", "BitwiseAnd", "bitwise_and"},
     .reference = [](auto at) { return rounded(whole_bits(at.a, at.b, std::bit_and())); },
     .inputs = kTwo, .commutes = true, .is_decision = true},
    {.function = kBitwiseOr, .names = {"bitwise_or", "", "BitwiseOr", "bitwise_or"},
     .reference = [](auto at) { return rounded(whole_bits(at.a, at.b, std::bit_or())); },
     .inputs = kTwo, .commutes = true, .is_decision = true},
    {.function = kBitwiseXor, .names = {"bitwise_xor", "", "BitwiseXor", "bitwise_xor"},
     .reference = [](auto at) { return rounded(whole_bits(at.a, at.b, std::bit_xor())); },
     .inputs = kTwo, .commutes = true, .is_decision = true},
    {.function = kQuickGelu, .names = {"quick_gelu"},
     .reference = [](auto at) { return rounded(at.a / (1 + std::exp(-at.b * at.a))); },
     .flops = 5, .is_fusable = true, .constants = {{{"alpha", 1.702}}}},
    {.function = kBiasGelu, .names = {"bias_gelu"},
     .reference = [](auto at) { return gelu_of(at.a + at.b); }, .inputs = kTwo, .flops = 6},
    {.function = kBiasGeluTanh, .names = {"bias_gelu_tanh"},
     .reference = [](auto at) { return gelu_tanh_of(at.a + at.b); }, .inputs = kTwo, .flops = 10},
    {.function = kPrelu, .names = {"prelu", "", "", "_prelu_kernel"},
     .reference = [](auto at) { return rounded(at.a < 0 ? at.b * at.a : at.a); },
     .inputs = kTwo, .flops = 2},
    {.function = kElu, .names = {"elu", "", "Elu", "elu"},
     .reference = [](auto at) { return rounded(at.a < 0 ? at.b * std::expm1(at.a) : at.a, at.b); },
     .flops = 4, .is_fusable = true, .constants = {{{"alpha", 1, "alpha", 1}}}},
    {.function = kSoftplus, .names = {"softplus", "", "Softplus", "softplus"},
     .reference = [](auto at) { return rounded(softplus_of(at.a)); },
     .flops = 3, .is_fusable = true},
    {.function = kMish, .names = {"mish", "", "Mish", "mish"},
     .reference = [](auto at) { return rounded(at.a * std::tanh(softplus_of(at.a))); },
     .flops = 5, .is_fusable = true},
    {.function = kLerp, .names = {"lerp", "", "", "lerp"},
     .reference = [](auto at) { return sum_of(at.a, at.c * (at.b - at.a)); },
     .inputs = kThree, .flops = 3},
    {.function = kAddProduct, .names = {"addcmul", "", "", "addcmul"},
     .reference = [](auto at) { return sum_of(at.a, at.b * at.c); }, .inputs = kThree, .flops = 2},
    {.function = kAddQuotient, .names = {"addcdiv", "", "", "addcdiv"},
     .reference = [](auto at) { return sum_of(at.a, at.b / at.c); }, .inputs = kThree, .flops = 2},
    {.function = kReluGradient, .names = {"relu_backward", "", "", "threshold_backward"},
     .reference = [](auto at) { return Expected{at.b > 0 ? at.a : 0}; }, .inputs = kTwo},
    {.function = kSelu, .names = {"selu", "", "Selu"},
     .reference = [](auto at) {
       return rounded(at.c * (at.a < 0 ? at.b * std::expm1(at.a) : at.a));
     },
     .flops = 5, .constants = {{{"alpha", kSeluAlpha, "alpha", kSeluAlpha},
                                {"gamma", kSeluGamma, "gamma", kSeluGamma}}}},
    {.function = kCelu, .names = {"celu", "", "Celu"},
     .reference = [](auto at) { return rounded(at.a < 0 ? at.b * std::expm1(at.a / at.b) : at.a); },
     .flops = 5, .constants = {{{"alpha", 1, "alpha", 1}}}},
    {.function = kSoftsign, .names = {"softsign", "", "Softsign"},
     .reference = [](auto at) { return rounded(at.a / (1 + std::abs(at.a))); }, .flops = 3},
    {.function = kLogSigmoid, .names = {"log_sigmoid", "", "", "log_sigmoid_forward"},
     .reference = [](auto at) { return rounded(-softplus_of(-at.a)); }, .flops = 3},
    {.function = kThresholdedRelu, .names = {"thresholded_relu", "", "ThresholdedRelu", "threshold"},
     .reference = [](auto at) { return Expected{at.a > at.b ? at.a : 0}; },
     .is_decision = true, .constants = {{{"threshold", 1, "alpha", 1}}}},
    {.function = kShrink, .names = {"shrink", "", "Shrink", "hardshrink softshrink"},
     .reference = [](auto at) {
       return rounded(std::abs(at.a) > at.b ? at.a - (at.a < 0 ? -at.c : at.c) : 0);
     },
     .flops = 3, .is_decision = true,
     .constants = {{{"threshold", 0.5, "lambd", 0.5}, {"offset", 0, "bias", 0}}}},
    {.function = kFloor, .names = {"floor", "", "Floor", "floor"},
     .reference = [](auto at) { return Expected{std::floor(at.a)}; }, .is_decision = true},
    {.function = kCeil, .names = {"ceil", "", "Ceil", "ceil"},
     .reference = [](auto at) { return Expected{std::ceil(at.a)}; }, .is_decision = true},
    {.function = kRound, .names = {"round", "", "Round", "round"},
     .reference = [](auto at) { return Expected{std::nearbyint(at.a)}; }, .is_decision = true},
    {.function = kTrunc, .names = {"trunc", "", "", "trunc"},
     .reference = [](auto at) { return Expected{std::trunc(at.a)}; }, .is_decision = true},
    {.function = kSin, .names = {"sin", "", "Sin", "sin"},
     .reference = [](auto at) { return rounded(std::sin(at.a)); }},
    {.function = kCos, .names = {"cos", "", "Cos", "cos"},
     .reference = [](auto at) { return rounded(std::cos(at.a)); }},
    {.function = kTan, .names = {"tan", "", "Tan", "tan"},
     .reference = [](auto at) { return rounded(std::tan(at.a)); }, .low = -1.2, .high = 1.2},
    {.function = kAsin, .names = {"asin", "", "Asin", "asin"},
     .reference = [](auto at) { return rounded(std::asin(at.a)); }, .low = -0.9, .high = 0.9},
    {.function = kAcos, .names = {"acos", "", "Acos", "acos"},
     .reference = [](auto at) { return rounded(std::acos(at.a)); }, .low = -0.9, .high = 0.9},
    {.function = kAtan, .names = {"atan", "", "Atan", "atan"},
     .reference = [](auto at) { return rounded(std::atan(at.a)); }},
    {.function = kSinh, .names = {"sinh", "", "Sinh", "sinh"},
     .reference = [](auto at) { return rounded(std::sinh(at.a)); }},
    {.function = kCosh, .names = {"cosh", "", "Cosh", "cosh"},
     .reference = [](auto at) { return rounded(std::cosh(at.a)); }},
    {.function = kAsinh, .names = {"asinh", "", "Asinh", "asinh"},
     .reference = [](auto at) { return rounded(std::asinh(at.a)); }},
    {.function = kAcosh, .names = {"acosh", "", "Acosh", "acosh"},
     .reference = [](auto at) { return rounded(std::acosh(at.a)); }, .low = 1.25},
    {.function = kAtanh, .names = {"atanh", "", "Atanh", "atanh"},
     .reference = [](auto at) { return rounded(std::atanh(at.a)); }, .low = -0.9, .high = 0.9},
    {.function = kLog1p, .names = {"log1p", "", "", "log1p"},
     .reference = [](auto at) { return rounded(std::log1p(at.a)); }, .low = -0.5},
    {.function = kLog2, .names = {"log2", "", "", "log2"},
     .reference = [](auto at) { return rounded(std::log2(at.a)); }, .low = 0.25},
    {.function = kLog10, .names = {"log10", "", "", "log10"},
     .reference = [](auto at) { return rounded(std::log10(at.a)); }, .low = 0.25},
    {.function = kExpm1, .names = {"expm1", "", "", "expm1"},
     .reference = [](auto at) { return rounded(std::expm1(at.a)); }},
    {.function = kExp2, .names = {"exp2", "", "", "exp2"},
     .reference = [](auto at) { return rounded(std::exp2(at.a)); }},
    {.function = kErfc, .names = {"erfc", "", "", "erfc"},
     .reference = [](auto at) { return rounded(std::erfc(at.a)); }, .low = -2, .high = 2},
    {.function = kAtan2, .names = {"atan2", "", "", "atan2"},
     .reference = [](auto at) { return rounded(std::atan2(at.a, at.b)); }, .inputs = kTwo},
    {.function = kLogit, .names = {"logit", "", "", "logit"},
     .reference = [](auto at) { return rounded(std::log(at.a / (1 - at.a)), 0.5); },
     .flops = 3, .low = 0.1, .high = 0.9},
    {.function = kIsInf, .names = {"is_inf", "", "", "isinf"},
     .reference = [](auto at) { return flag_for(std::isinf(at.a)); }},
    {.function = kNanToNum, .names = {"nan_to_num", "", "", "nan_to_num"},
     .reference = [](auto at) {
       return rounded(std::isnan(at.a) ? 0 : std::clamp(at.a, -at.b, at.b));
     }, .flops = 3},
});
// clang-format on

}  // namespace

std::span<const Elementwise::Definition> elementwise_definitions() { return kDefinitions; }

}  // namespace layer_bench
