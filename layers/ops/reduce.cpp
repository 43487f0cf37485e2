#include "layers/ops/reduce.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace layer_bench {
namespace {

using Terms = std::span<const double>;

Expected sum_over(Terms values, const auto& term_of) {
  Expected sum;
  for (const double value : values) sum.add(term_of(value));
  return sum;
}

// A result whose error follows its own size, or that of `least`.
Expected of_own_size(double value, Terms values, double least = 0) {
  return {value, std::ssize(values), std::max(value * value, least * least)};
}

Expected plain_sum(Terms values) { return sum_over(values, std::identity()); }

Expected sum_of_squares(Terms values) {
  return sum_over(values, [](double x) { return x * x; });
}

Expected product_over(Terms values) {
  double result = 1;
  for (const double value : values) result *= value;
  return of_own_size(result, values);
}

Expected log_sum_exp(Terms values) {
  const double largest = std::ranges::max(values);
  const Expected sum = sum_over(values, [&](double x) { return std::exp(x - largest); });
  return of_own_size(std::isinf(largest) ? largest : largest + std::log(sum.value), values, 1);
}

struct ReductionRow {
  OpNames names;
  std::int64_t flops;  // for each input
  Expected (*reference)(Terms);
};

// In the order of ReduceFunction. The kernels' formulas are in layers/kernels/portable.h.
// clang-format off
constexpr auto kReductions = std::to_array<ReductionRow>({
    {{"reduce_sum", "", "ReduceSum", "sum nansum"}, 1, plain_sum},
    {{"reduce_mean", "", "ReduceMean", "mean"}, 1, [](Terms all) {
       return sum_over(all, [&](double x) { return x / static_cast<double>(all.size()); });
     }},
    {{"reduce_max", "", "ReduceMax", "amax any"}, 1,
     [](Terms all) { return Expected{std::ranges::max(all)}; }},
    {{"reduce_min", "", "ReduceMin", "amin all"}, 1,
     [](Terms all) { return Expected{std::ranges::min(all)}; }},
    {{"reduce_prod", "", "ReduceProd", "prod"}, 1, product_over},
    {{"reduce_l1", "", "ReduceL1"}, 2,
     [](Terms all) { return sum_over(all, [](double x) { return std::abs(x); }); }},
    {{"reduce_l2", "", "ReduceL2"}, 2,
     [](Terms all) { return of_own_size(std::sqrt(sum_of_squares(all).value), all); }},
    {{"reduce_sum_square", "", "ReduceSumSquare"}, 2, sum_of_squares},
    {{"reduce_log_sum", "", "ReduceLogSum"}, 1,
     [](Terms all) { return of_own_size(std::log(plain_sum(all).value), all, 1); }},
    {{"reduce_log_sum_exp", "logsumexp", "ReduceLogSumExp", "logsumexp"}, 4, log_sum_exp},
});
// clang-format on

const ReductionRow& row_of(ReduceFunction function) {
  return kReductions.at(static_cast<std::size_t>(function));
}

// With values that keep a product or a positive sum of `count` in range, and a logarithm's sum
// above 0.
std::vector<Operand> reduced_operand(const TensorSpec& data, ReduceFunction function,
                                     std::int64_t count) {
  Operand operand{data};
  if (function == ReduceFunction::kLogSum) operand.low = 0.25;
  if (data.dtype == DType::kFp16) {
    const double largest_term = std::min(1.0, 0x1p15 / static_cast<double>(count));
    if (function == ReduceFunction::kL1) operand.high = largest_term;
    if (function == ReduceFunction::kSumSquare) operand.high = std::sqrt(largest_term);
    operand.low = std::max(operand.low, -operand.high);
  }
  if (function != ReduceFunction::kProduct) return {operand};
  const double reach = is_integer(data.dtype) ? 0 : 0.5 / std::sqrt(static_cast<double>(count));
  operand.generate = [reach](std::int64_t offset, const Random& random) {
    const double size = 1 + (reach * ((2 * random(2 * offset)) - 1));
    return random((2 * offset) + 1) < 0.5 ? -size : size;
  };
  return {operand};
}

std::int64_t count_reduced(const Shape& shape, const Attributes& given) {
  if (given.find("axis") == nullptr) return product(shape);
  std::int64_t count = 1;
  for (const std::size_t axis : given.axes("axis", shape.size())) count *= shape[axis];
  return count;
}

}  // namespace

EnumWords words_of(ReduceFunction /*enum*/) {
  EnumWords words{"op", {}};
  for (const ReductionRow& row : kReductions) words.names.emplace_back(row.names.ours);
  return words;
}

std::vector<OpKind> reduction_kinds() {
  std::vector<OpKind> kinds;
  for (const ReductionRow& row : kReductions) {
    const auto make = [function = static_cast<ReduceFunction>(kinds.size())](
                          const std::vector<Operand>& data, const Attributes& given) {
      expect_tensors(data, 1);
      return std::make_shared<const Reduce>(data.front(), given, function);
    };
    kinds.emplace_back(row.names, make, OpLayout::kOfInput, "axis keep").operands =
        OperandForm::kReduction;
  }
  return kinds;
}

Reduce::Reduce(const TensorSpec& data, const Attributes& given, ReduceFunction function)
    : Op(reduced_operand(data, function, count_reduced(data.shape, given))),
      function_(function),
      reduced_(data.shape.size(), 1) {
  const bool reduces_all = given.find("axis") == nullptr;
  const auto axes = reduces_all ? std::vector<std::size_t>() : given.axes("axis", reduced_.size());
  for (std::size_t axis = 0; axis < reduced_.size(); ++axis) {
    const bool is_reduced = reduces_all || std::ranges::count(axes, axis) != 0;
    if (is_reduced) reduced_[axis] = data.shape[axis];
    if (!is_reduced || given.flag("keep", true)) source_axes_.push_back(axis);
  }
  if (source_axes_.empty()) source_axes_ = {0};  // a tensor has at least one dimension
  Shape shape;
  for (const std::size_t axis : source_axes_) shape.push_back(data.shape[axis] / reduced_[axis]);
  add_output(shape);
}

Record Reduce::attributes() const {
  List axes;
  for (std::size_t axis = 0; axis < reduced_.size(); ++axis) {
    if (reduced_[axis] > 1) axes.emplace_back(axis);
  }
  return {{"axis", axes}, {"keep", source_axes_.size() == reduced_.size()}};
}

Cost Reduce::cost() const {
  return cost_with_flops(checked_multiply(row_of(function_).flops, input().elements()));
}

Expected Reduce::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  const Shape strides = row_major_strides(input().shape);
  std::int64_t first = 0;
  for (std::size_t i = 0; i < index.size(); ++i) first += index[i] * strides[source_axes_[i]];
  std::vector<double> terms(product(reduced_));
  for (std::int64_t i = 0; double& term : terms) {
    term = values.at(0, first + offset_of(index_at(i++, reduced_), input().shape));
  }
  return row_of(function_).reference(terms);
}

Cumulative::Cumulative(const TensorSpec& data, const Attributes& given, ReduceFunction function)
    : Op(reduced_operand(data, function, data.shape[given.axis("axis", data.shape.size(), -1)])),
      function_(function),
      axis_(given.axis("axis", data.shape.size(), -1)),
      is_exclusive_(given.flag("exclusive")),
      is_reversed_(given.flag("reverse")) {
  add_output(data.shape);
}

Expected Cumulative::reference(const InputValues& values, std::size_t /*output*/,
                               const Index& index) const {
  const Shape& shape = input().shape;
  const std::int64_t step = row_major_strides(shape)[axis_] * (is_reversed_ ? 1 : -1);
  const std::int64_t before = is_reversed_ ? shape[axis_] - 1 - index[axis_] : index[axis_];
  const std::int64_t own = offset_of(index, shape);
  std::vector<double> terms;
  for (std::int64_t i = is_exclusive_ ? 1 : 0; i <= before; ++i) {
    terms.push_back(values.at(0, own + (i * step)));
  }
  Expected result = row_of(function_).reference(terms);
  result.terms = shape[axis_];  // by which the check judges what a sample costs
  return result;
}

}  // namespace layer_bench
