#include "layers/ops/norms.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "layers/ops/window.h"

namespace layer_bench {
namespace {

// How one element of a row is normalised.
struct RowRule {
  std::int64_t length;
  bool subtracts_mean;
  double epsilon;
  double scale;
  double shift;
};

// Of the first input's element at that offset.
Expected normalized(const InputValues& values, std::int64_t offset, const RowRule& rule) {
  const std::int64_t first = offset / rule.length * rule.length;
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    for (std::int64_t i = 0; i < rule.length; ++i) sum += term(values.at(0, first + i));
    return sum / static_cast<double>(rule.length);
  };
  const double centre = rule.subtracts_mean ? mean_of([](double x) { return x; }) : 0;
  const double mean_square = mean_of([&](double x) { return (x - centre) * (x - centre); });
  const double factor = rule.scale / std::sqrt(mean_square + rule.epsilon);
  Expected sum;
  sum.add(factor * values.at(0, offset));
  sum.add(-factor * centre);
  sum.add(rule.shift);
  sum.terms += rule.length;
  return sum;
}

}  // namespace

// The data's mean is not 0, so that the check can tell whether it was taken off.
RowNorm::RowNorm(const TensorSpec& data, const Attributes& given, Kind kind)
    : Op(std::vector<Operand>{{data, Role::kData, -0.5, 1.5}}),
      kind_(kind),
      axis_(given.axis("axis", data.shape.size(), -1)),
      epsilon_(given.positive_number("epsilon", 1e-5)) {
  const TensorSpec per_column{.shape = {product(std::span(data.shape).subspan(axis_))},
                              .dtype = accumulator_of(data.dtype)};
  add_input({per_column, Role::kParameter, 0.5, 1.5});
  if (given.flag("bias", subtracts_mean())) add_input({per_column, Role::kParameter, -0.5, 0.5});
  add_output(data.shape);
}

Record RowNorm::attributes() const {
  return {{"axis", axis_}, {"epsilon", epsilon_}, {"bias", has_shift()}};
}

bool RowNorm::stays_in_range() const {
  return dtype() == DType::kFp64 ||
         std::isnormal(static_cast<float>(round_to(DType::kFp32, epsilon_)));
}

// A square, an add and two multiplies; for the mean, an add and a subtraction; and the shift.
Cost RowNorm::cost() const {
  const std::int64_t each = 4 + (subtracts_mean() ? 2 : 0) + (has_shift() ? 1 : 0);
  return cost_with_flops(checked_multiply(each, output().elements()));
}

Expected RowNorm::reference(const InputValues& values, std::size_t /*output*/,
                            const Index& index) const {
  const std::int64_t offset = offset_of(index, input().shape);
  const std::int64_t column = offset % length();
  return normalized(values, offset,
                    {.length = length(),
                     .subtracts_mean = subtracts_mean(),
                     .epsilon = epsilon_,
                     .scale = values.at(1, column),
                     .shift = has_shift() ? values.at(2, column) : 0});
}

// The data's mean is not 0, so that the check can tell whether it was taken off.
GroupNorm::GroupNorm(const TensorSpec& data, const Attributes& given, Kind kind)
    : Op(std::vector<Operand>{{data, Role::kData, -0.5, 1.5}}),
      kind_(kind),
      epsilon_(given.positive_number("epsilon", 1e-5)) {
  Window::dimensions_of(data.shape);
  const std::int64_t channels = data.shape[1];
  groups_ = kind == Kind::kGroup ? given.count("groups") : channels;
  if (channels % groups_ != 0) {
    throw AttributeError(
        "groups", fmt::format("is {}, which must divide the {} channels", groups_, channels));
  }
  const TensorSpec per_channel{.shape = {channels}, .dtype = accumulator_of(data.dtype)};
  add_input({per_channel, Role::kParameter, 0.5, 1.5});
  add_input({per_channel, Role::kParameter, -0.5, 0.5});
  add_output(data.shape);
}

// As a layer norm with its shift.
Cost GroupNorm::cost() const { return cost_with_flops(checked_multiply(7, output().elements())); }

Expected GroupNorm::reference(const InputValues& values, std::size_t /*output*/,
                              const Index& index) const {
  const std::int64_t length = input().elements() / input().shape[0] / groups_;
  return normalized(values, offset_of(index, input().shape),
                    {.length = length,
                     .subtracts_mean = true,
                     .epsilon = epsilon_,
                     .scale = values.at(1, index[1]),
                     .shift = values.at(2, index[1])});
}

// With the usual alpha, only large values show whether the neighbours were summed.
Lrn::Lrn(const TensorSpec& data, const Attributes& given)
    : Op(std::vector<Operand>{{data, Role::kData, -100, 100}}),
      size_(given.count("size")),
      alpha_(given.positive_number("alpha", 1e-4)),
      beta_(given.positive_number("beta", 0.75)),
      offset_(given.positive_number("offset", 1)) {
  Window::dimensions_of(data.shape);
  add_output(data.shape);
}

// A square and an add for each neighbour; then a multiply, an add, a power and a divide.
Cost Lrn::cost() const {
  const std::int64_t neighbours = std::min(size_, input().shape[1]);
  return cost_with_flops(checked_multiply((2 * neighbours) + 4, output().elements()));
}

Expected Lrn::reference(const InputValues& values, std::size_t /*output*/,
                        const Index& index) const {
  const Shape& shape = input().shape;
  const std::int64_t last = std::min(shape[1] - 1, index[1] + (size_ / 2));
  double squares = 0;
  Index other = index;
  for (other[1] = std::max<std::int64_t>(0, index[1] - ((size_ - 1) / 2)); other[1] <= last;
       ++other[1]) {
    squares += std::pow(values.at(0, offset_of(other, shape)), 2);
  }
  Expected result;
  result.add(values.at(0, offset_of(index, shape)) /
             std::pow(offset_ + (alpha_ * squares / static_cast<double>(size_)), beta_));
  return result;
}

Normalize::Normalize(const TensorSpec& data, const Attributes& given, Kind kind)
    : Op(data),
      kind_(kind),
      axis_(given.axis("axis", data.shape.size(), is_softmax() ? -1 : 1)),
      epsilon_(given.positive_number("epsilon", 1e-5)) {
  add_output(data.shape);
}

std::string Normalize::name() const {
  if (is_logarithm()) return "log_softmax";
  return is_softmax() ? "softmax" : "l2_normalize";
}

Record Normalize::attributes() const {
  Record attributes{{"axis", axis_}};
  if (!is_softmax()) attributes.emplace_back("epsilon", epsilon_);
  return attributes;
}

// A maximum, a subtraction, an exponential, an add and a multiply; or a square, an add and a
// multiply.
Cost Normalize::cost() const {
  return cost_with_flops(checked_multiply(is_softmax() ? 5 : 3, output().elements()));
}

Expected Normalize::reference(const InputValues& values, std::size_t /*output*/,
                              const Index& index) const {
  const Shape& shape = input().shape;
  const std::int64_t stride = row_major_strides(shape)[axis_];
  const std::int64_t offset = offset_of(index, shape);
  const double own = values.at(0, offset);
  std::vector<double> line(shape[axis_]);
  for (std::int64_t i = -index[axis_]; double& other : line) {
    other = values.at(0, offset + (i++ * stride));
  }
  const double largest = std::ranges::max(line);
  double sum = 0;
  for (const double other : line) sum += is_softmax() ? std::exp(other - largest) : other * other;
  if (is_logarithm()) return {own - largest - std::log(sum), shape[axis_], 1};
  const double value =
      is_softmax() ? std::exp(own - largest) / sum : own / std::sqrt(sum + epsilon_);
  return {.value = value, .terms = shape[axis_], .sum_of_squares = value * value};
}

}  // namespace layer_bench
