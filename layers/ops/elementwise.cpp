#include "layers/ops/elementwise.h"

#include <cmath>

#include "layers/ops/elementwise_table.h"

namespace layer_bench {
namespace {

using Definition = Elementwise::Definition;
using enum Definition::Inputs;
using enum MapFunction;

std::array<Definition::Constant, 2> constants_of(const Definition& definition) {
  if (definition.inputs != kTwo) return definition.constants;
  return {{{"scalar"}}};
}

// So that a comparison or a choice falls both ways, and bits have whole numbers to show in.
void spread_decisions(MapFunction function, std::vector<Operand>& data) {
  const double unit = unit_of(data.front().dtype);
  if (function == kEqual || function == kNotEqual || function == kGreaterEqual ||
      function == kLessEqual) {
    for (Operand& operand : data) operand.step = unit;
  } else if (function == kWhere || function == kMaskedFill) {
    Operand& mask = function == kWhere ? data.front() : data.back();
    mask.low = 0;
    mask.step = unit;
  } else if (function >= kBitwiseAnd && function <= kBitwiseXor) {
    for (Operand& operand : data) operand.high = 100 / unit;
  }
}

// With values that keep the function away from infinities and denormals.
std::vector<Operand> elementwise_operands(std::vector<Operand> data, const Attributes& given,
                                          const Definition& definition) {
  const MapFunction function = definition.function;
  const bool has_scalar = given.find("scalar") != nullptr;
  const bool divides = function == kDiv || function == kMod || function == kFmod ||
                       function == kFloorDiv || function == kAddQuotient;
  if (given.number("scalar", 1) == 0 && divides) throw AttributeError("scalar", "divides by zero");
  const bool takes_two = (definition.inputs == kTwo && !has_scalar) || definition.inputs == kMasked;
  const std::size_t tensors = definition.inputs == kThree ? 3 : 1;
  expect_tensors(data, takes_two ? 2 : tensors);
  if (definition.inputs == kActivation) {
    return {{TensorSpec(data.front()), Role::kData, definition.low, definition.high}};
  }
  if ((divides && !has_scalar) || function == kPow) {
    Operand& positive = function == kPow ? data.front() : data.back();
    const bool is_whole = is_integer(positive.dtype);  // large divisors would leave only zeros
    positive.low = is_whole ? 1.5 / unit_of(positive.dtype) : 0.5;
    positive.high = is_whole ? 9 / unit_of(positive.dtype) : 1.5;
  }
  spread_decisions(function, data);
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

double largest_finite(DType dtype) {
  if (dtype == DType::kFp16) return 65504;
  if (dtype == DType::kBf16) return 0x1.fep127;
  return dtype == DType::kFp64 ? DBL_MAX : FLT_MAX;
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
  if (definition.inputs == kThree) kind.operands = OperandForm::kTernary;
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
  std::ranges::transform(elementwise_definitions(), std::back_inserter(kinds), kind_of);
  return kinds;
}

Elementwise::Elementwise(const std::vector<Operand>& data, const Attributes& given,
                         const Definition& definition)
    : Op(elementwise_operands(data, given, definition)), definition_(&definition) {
  // A scalar or a bound that is left out is absent, and no default stands in for it.
  const bool may_be_absent = definition.inputs == kTwo || function() == kClip;
  const auto wanted = constants_of(definition);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const char* key = wanted[i].key;
    const double value =
        key == nullptr ? wanted[i].fallback : given.number(key, wanted[i].fallback);
    constants_[i] = round_to(accumulator_of(dtype()), value);
    if (key != nullptr && (!may_be_absent || given.find(key) != nullptr)) {
      attributes_.emplace_back(key, value);
    }
  }
  if (function() == kNanToNum) constants_[0] = largest_finite(dtype());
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
