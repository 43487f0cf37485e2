#include "layers/ops/elementwise.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "layers/dtype.h"

namespace layer_bench {

struct Elementwise::Definition {
  enum class Inputs : std::uint8_t {
    kActivation,  // one tensor, with values from `low` to `high`
    kOne,         // one tensor, with the usual values
    kTwo,         // two tensors, or one and the attribute `scalar`
    kThree,
  };
  // As for apply(): `b` and `c` are the further inputs, or else the constants.
  struct Arguments {
    double a;
    double b;
    double c;
    DType dtype;
  };
  // An attribute with its default, and then its name and its default in ONNX.
  struct Constant {
    const char* key = nullptr;
    double fallback = 0;
    const char* onnx_key = nullptr;
    double onnx_fallback = 0;
  };

  MapFunction function;
  OpNames names;
  Expected (*reference)(Arguments);
  Inputs inputs = Inputs::kActivation;
  std::int64_t flops = 1;  // a transcendental function, a root and a comparison each count as 1
  bool commutes = false;
  bool is_decision = false;
  bool is_fusable = false;
  double low = -4;  // this range must reach each piece of the function
  double high = 4;
  std::array<Constant, 2> constants;
};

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

Expected gelu_tanh_of(Definition::Arguments at) {
  constexpr double kCubicWeight = 0.044715;
  const double cubic = at.a + (kCubicWeight * at.a * at.a * at.a);
  return rounded(at.a * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * cubic)) / 2, at.a / 2);
}

constexpr double kUnbounded = std::numeric_limits<float>::max();

// clang-format off
constexpr auto kDefinitions = std::to_array<Definition>({
    {.function = kGelu, .names = {.ours = "gelu", .aten = "gelu"},
     .reference = [](auto at) {
       return rounded(at.a * std::erfc(-at.a / std::numbers::sqrt2) / 2, at.a / 2);
     },
     .flops = 5, .is_fusable = true},
    {.function = kGeluTanh, .names = {"gelu_tanh"},
     .reference = gelu_tanh_of, .flops = 9, .is_fusable = true},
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
    {.function = kIsNan, .names = {"is_nan", "", "IsNaN"},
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
    {.function = kMin, .names = {"min", "", "Min And", "minimum"},
     .reference = [](auto at) { return Expected{round_to(at.dtype, std::min(at.a, at.b))}; },
     .inputs = kTwo, .commutes = true},
    {.function = kMax, .names = {"max", "", "Max Or", "maximum"},
     .reference = [](auto at) { return Expected{round_to(at.dtype, std::max(at.a, at.b))}; },
     .inputs = kTwo, .commutes = true},
    {.function = kEqual, .names = {"equal", "", "Equal"},
     .reference = [](auto at) { return flag_for(at.a == at.b); },
     .inputs = kTwo, .commutes = true, .is_decision = true},
    {.function = kGreater, .names = {"greater", "", "Greater"},
     .reference = [](auto at) { return flag_for(at.a > at.b); },
     .inputs = kTwo, .is_decision = true},
    {.function = kLess, .names = {"less", "", "Less"},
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
});
// clang-format on

std::array<Definition::Constant, 2> constants_of(const Definition& definition) {
  if (definition.inputs != kTwo) return definition.constants;
  return {{{"scalar"}}};
}

// With values that keep the function away from infinities and denormals.
std::vector<Operand> elementwise_operands(std::vector<Operand> data, const Attributes& given,
                                          const Definition& definition) {
  const MapFunction function = definition.function;
  const bool has_scalar = given.find("scalar") != nullptr;
  if (given.number("scalar", 1) == 0 && function == kDiv) {
    throw AttributeError("scalar", "divides by zero");
  }
  const std::size_t tensors = definition.inputs == kThree ? 3 : 1;
  expect_tensors(data, definition.inputs == kTwo && !has_scalar ? 2 : tensors);
  if (definition.inputs == kActivation) {
    return {{TensorSpec(data.front()), Role::kData, definition.low, definition.high}};
  }
  if ((function == kDiv && !has_scalar) || function == kPow) {
    Operand& positive = function == kPow ? data.front() : data.back();
    const bool is_whole = is_integer(positive.dtype);  // large divisors would leave only zeros
    positive.low = is_whole ? 1.5 / unit_of(positive.dtype) : 0.5;
    positive.high = is_whole ? 9 / unit_of(positive.dtype) : 1.5;
  }
  if (function == kEqual) {
    for (Operand& operand : data) operand.step = unit_of(operand.dtype);
  }
  if (function == kWhere) {
    data.front().low = 0;
    data.front().step = unit_of(data.front().dtype);
  }
  return data;
}

Shape shape_of_all(const std::vector<Operand>& operands) {
  Shape result;
  for (const Operand& operand : operands) result = broadcast_shape(result, operand.shape);
  return result;
}

void check_clip_bounds(const Attributes& given, std::size_t bounds) {
  if (bounds == 0) throw InputError("it needs a 'min', a 'max', or both");
  if (bounds == 2 && given.number("min") > given.number("max")) {
    throw AttributeError("min", "must not be above 'max'");
  }
}

OpKind kind_of(const Definition& definition) {
  const auto make = [&definition](const std::vector<Operand>& data, const Attributes& given) {
    return std::make_shared<const Elementwise>(data, given, definition);
  };
  OpKind kind(definition.names, make, OpLayout::kOfInput);
  for (const auto& [key, fallback, onnx_key, onnx_fallback] : constants_of(definition)) {
    if (key != nullptr) kind.attributes.emplace_back(key);
    if (onnx_key != nullptr) kind.onnx_attributes.push_back({key, onnx_key, onnx_fallback});
  }
  kind.real_attributes = kind.attributes;
  if (definition.inputs == kTwo) kind.operands = OperandForm::kBinary;
  kind.commutes = definition.commutes;
  kind.is_fusable = definition.is_fusable;
  return kind;
}

}  // namespace

std::vector<OpKind> elementwise_kinds() {
  const auto make_relu = [](const std::vector<Operand>& data, const Attributes& /*given*/) {
    expect_tensors(data, 1);
    return std::make_shared<const Relu>(data.front());
  };
  std::vector<OpKind> kinds{{{"relu", "", "Relu", "relu"}, make_relu, OpLayout::kOfInput}};
  kinds.back().is_fusable = true;
  std::ranges::transform(kDefinitions, std::back_inserter(kinds), kind_of);
  return kinds;
}

Elementwise::Elementwise(const std::vector<Operand>& data, const Attributes& given,
                         const Definition& definition)
    : Op(elementwise_operands(data, given, definition)), definition_(&definition) {
  // A scalar or a bound that is left out is absent, and no default stands in for it.
  const bool may_be_absent = definition.inputs == kTwo || function() == kClip;
  const auto wanted = constants_of(definition);
  for (std::size_t i = 0; i < wanted.size() && wanted[i].key != nullptr; ++i) {
    const char* key = wanted[i].key;
    const double value = given.number(key, wanted[i].fallback);
    constants_[i] = round_to(accumulator_of(dtype()), value);
    if (!may_be_absent || given.find(key) != nullptr) attributes_.emplace_back(key, value);
  }
  if (function() == kClip) check_clip_bounds(given, attributes_.size());
  add_output(shape_of_all(data));
}

std::string Elementwise::name() const { return std::string(definition_->names.ours); }

MapFunction Elementwise::function() const { return definition_->function; }

bool Elementwise::is_decision() const { return definition_->is_decision; }

// Only a constant can take a result out of range, and most so at the ends of the input's.
bool Elementwise::stays_in_range() const {
  const auto result_at = [&](double end) {
    const double a = end * (is_index_type(dtype()) ? unit_of(dtype()) : 1);
    return std::abs(definition_->reference({a, constants_[0], constants_[1], DType::kFp64}).value);
  };
  const bool is_activation = definition_->inputs == kActivation;
  if (is_activation && !(std::isfinite(constants_[0]) && std::isfinite(constants_[1]))) {
    return false;
  }
  const double tiny = dtype() == DType::kFp64 ? 1e-290 : 1e-30;
  return attributes_.empty() ||
         std::ranges::all_of(std::array{inputs()[0].low, inputs()[0].high}, [&](double end) {
           const double result = result_at(end);
           return fits(dtype(), result) && (is_activation || result == 0 || result > tiny);
         });
}

Cost Elementwise::cost() const {
  if (function() == kFill) return cost_of_reading(0);
  return cost_with_flops(checked_multiply(definition_->flops, output().elements()));
}

Expected Elementwise::reference(const InputValues& values, std::size_t /*output*/,
                                const Index& index) const {
  std::array<double, 3> operands{0, constants_[0], constants_[1]};
  for (std::size_t i = 0; i < inputs_read(); ++i) {
    operands.at(i) = values.at(i, broadcast_offset(index, inputs()[i].shape));
  }
  return definition_->reference({operands[0], operands[1], operands[2], dtype()});
}

}  // namespace layer_bench
