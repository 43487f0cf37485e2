#include "layers/ops/decoder_ops.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace layer_bench {
namespace {

// What an RMS norm multiplies a line by.
double inverse_rms(std::int64_t length, double epsilon, const auto& value_at) {
  double squares = 0;
  for (std::int64_t i = 0; i < length; ++i) squares += std::pow(value_at(i), 2);
  return 1 / std::sqrt((squares / static_cast<double>(length)) + epsilon);
}

double activated_gate(Gated::Activation activation, double x) {
  if (activation == Gated::Activation::kSilu) return x / (1 + std::exp(-x));
  if (activation == Gated::Activation::kGelu) return x * std::erfc(-x / std::numbers::sqrt2) / 2;
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x)))) / 2;
}

}  // namespace

Rotary::Rotary(const std::vector<Operand>& data, const Attributes& given)
    : Op(data),
      key_heads_(given.count_or_0("key_heads")),
      is_interleaved_(given.flag("interleaved")),
      epsilon_(given.positive_number("epsilon", 1e-5)) {
  if (data.size() != 3) expect_tensors(data, 1);
  const Shape shape = input().shape;
  if (shape.size() != 3 && (shape.size() != 4 || key_heads_ > 0)) {
    throw InputError(
        "it takes batch x tokens x features, or without 'key_heads' also batch x heads "
        "x tokens x features, and not " +
        shape_text(shape));
  }
  heads_ = has_heads_second() ? shape[1] : given.count("heads", 1);
  const std::int64_t side_by_side =
      has_heads_second() ? 1 : checked_add(heads_, checked_multiply(2, key_heads_));
  if (shape.back() % side_by_side != 0) {
    throw AttributeError(
        "heads", fmt::format("makes {} heads in all, which do not divide {} features", side_by_side,
                             shape.back()));
  }
  features_ = shape.back() / side_by_side;
  // Models give it as a share of the features, and so it may come as a decimal.
  depth_ = std::llround(
      std::floor(within_exact(given.positive_number("depth", static_cast<double>(features_)))));
  if (depth_ < 2 || depth_ % 2 != 0 || depth_ > features_) {
    throw AttributeError("depth", fmt::format("is {}, but must be even, and at most a head's {}",
                                              depth_, features_));
  }
  while (inputs().size() <= kSines) add_input({{{tokens(), depth_ / 2}, dtype()}});
  const Shape angles = inputs()[kCosines].shape;
  const Shape of_all{shape[0], tokens(), depth_ / 2};
  if (angles != inputs()[kSines].shape || broadcast_shape(angles, of_all) != of_all ||
      angles.back() != of_all[2] || product(angles) % (of_all[1] * of_all[2]) != 0) {
    throw InputError(fmt::format("its cosines and sines must both be {}, with or without the batch",
                                 shape_text(of_all)));
  }
  if (given.flag("norm")) {
    add_input({{{key_heads_ > 0 ? 2 : 1, features_}, accumulator_of(dtype())},
               Role::kParameter,
               0.5,
               1.5});
  }
  if (key_heads_ == 0) {
    add_output(shape);
    return;
  }
  for (const std::int64_t count : {heads_, key_heads_, key_heads_}) {
    add_output({shape[0], count, tokens(), features_});
  }
}

Record Rotary::attributes() const {
  Record attributes{{"heads", heads_}, {"depth", depth_}, {"interleaved", is_interleaved_}};
  if (key_heads_ > 0) attributes.emplace_back("key_heads", key_heads_);
  if (has_norm()) append(attributes, {{"norm", true}, {"epsilon", epsilon_}});
  return attributes;
}

// Two multiplies and an add for each feature that turns, and an RMS norm's four.
Cost Rotary::cost() const {
  return cost_with_flops(product(Shape{input().shape[0], tokens(), heads_ + key_heads_,
                                       (3 * depth_) + (has_norm() ? 4 * features_ : 0)}));
}

Expected Rotary::reference(const InputValues& values, std::size_t output,
                           const Index& index) const {
  const std::int64_t token = index.rbegin()[1];
  const std::int64_t feature = index.back() % features_;
  const auto kind = static_cast<std::int64_t>(output);
  const std::int64_t head = index[1] + (kind == 0 ? 0 : heads_ + ((kind - 1) * key_heads_));
  const std::int64_t first = key_heads_ == 0
                                 ? offset_of(index, input().shape) - feature
                                 : offset_of({index[0], token, head * features_}, input().shape);
  const auto given = [&](std::int64_t i) { return values.at(kData, first + i); };
  if (kind == 2 || (feature >= depth_ && !has_norm())) return {given(feature)};

  const double factor = has_norm() ? inverse_rms(features_, epsilon_, given) : 1;
  const auto normalized = [&](std::int64_t i) {
    return given(i) * factor * (has_norm() ? values.at(kScales, (kind * features_) + i) : 1);
  };
  Expected sum{.terms = has_norm() ? features_ : 0};
  if (feature >= depth_) {
    sum.add(normalized(feature));
    return sum;
  }
  const std::int64_t pairs = depth_ / 2;
  const bool is_second = is_interleaved_ ? feature % 2 == 1 : feature >= pairs;
  const std::int64_t apart = is_interleaved_ ? 1 : pairs;
  const std::int64_t angle =
      (((has_angles_by_sequence() ? index[0] * tokens() : 0) + token) * pairs) +
      (is_interleaved_ ? feature / 2 : feature % pairs);
  sum.add(normalized(feature) * values.at(kCosines, angle));
  sum.add(values.at(kSines, angle) *
          (is_second ? normalized(feature - apart) : -normalized(feature + apart)));
  return sum;
}

// The values reach past a limit of 1, so that a test can see it.
Gated::Gated(const TensorSpec& data, const Attributes& given)
    : Op(std::vector<Operand>{{data, Role::kData, -3, 3}}),
      activation_(given.choice<Activation>("activation", Activation::kSilu)),
      limit_(given.number("limit", 0)) {
  if (data.shape.back() % 2 != 0) {
    throw InputError("its last dimension must be even, but its input is " + shape_text(data.shape));
  }
  if (limit_ < 0 || (limit_ > 0 && activation_ != Activation::kSilu)) {
    throw AttributeError("limit", "must not be below 0, and goes only with silu");
  }
  Shape shape = data.shape;
  shape.back() /= 2;
  add_output(shape);
}

Record Gated::attributes() const {
  Record attributes{{"activation", name_of(activation_)}};
  if (limit_ > 0) attributes.emplace_back("limit", limit_);
  return attributes;
}

// As the activation alone, and a multiply. A limit has three bounds, a multiply and an add.
Cost Gated::cost() const {
  constexpr std::array kFlops{5, 6, 10};
  return cost_with_flops(
      checked_multiply(kFlops.at(static_cast<std::size_t>(activation_)) + (limit_ > 0 ? 5 : 0),
                       output().elements()));
}

Expected Gated::reference(const InputValues& values, std::size_t /*output*/,
                          const Index& index) const {
  constexpr double kSteepness = 1.702;
  const std::int64_t offset = offset_of(index, input().shape);
  double gate = values.at(0, offset);
  double factor = values.at(0, offset + output().shape.back());
  if (limit_ > 0) {
    gate = std::min(gate, limit_);
    factor = std::clamp(factor, -limit_, limit_) + 1;
  }
  const double activated =
      limit_ > 0 ? gate / (1 + std::exp(-kSteepness * gate)) : activated_gate(activation_, gate);
  return {activated * factor, 1, std::pow(gate * factor, 2)};
}

AddRmsNorm::AddRmsNorm(const std::vector<Operand>& data, const Attributes& given)
    : Op(data), epsilon_(given.positive_number("epsilon", 1e-5)) {
  expect_tensors(data, 2);
  const Shape& shape = data[0].shape;
  if (shape != data[1].shape) {
    throw InputError(fmt::format("its inputs must have one shape, and not {} and {}",
                                 shape_text(shape), shape_text(data[1].shape)));
  }
  add_input({{{shape.back()}, accumulator_of(dtype())}, Role::kParameter, 0.5, 1.5});
  add_output(shape);
  add_output(shape);
}

Expected AddRmsNorm::reference(const InputValues& values, std::size_t output,
                               const Index& index) const {
  const std::int64_t length = input().shape.back();
  const std::int64_t first = offset_of(index, input().shape) - index.back();
  const auto sum_at = [&](std::int64_t i) {
    return values.at(0, first + i) + values.at(1, first + i);
  };
  const double factor =
      output == 0 ? inverse_rms(length, epsilon_, sum_at) * values.at(2, index.back()) : 1;
  Expected sum{.terms = output == 0 ? length : 0};
  for (const std::size_t input : {0U, 1U}) sum.add(factor * values.at(input, first + index.back()));
  return sum;
}

}  // namespace layer_bench
