#pragma once

#include <cstdint>

#include "layers/ops/op_table.h"
#include "support/named_enum.h"

namespace layer_bench {

// clang-format off
enum class ReduceFunction : std::uint8_t {
  kSum, kMean, kMax, kMin, kProduct, kL1, kL2, kSumSquare, kLogSum, kLogSumExp
};
// clang-format on
EnumWords words_of(ReduceFunction /*enum*/);

// Reduces some axes of its input, by default all of them, to one element.
class Reduce final : public Op {
 public:
  Reduce(const TensorSpec& data, const Attributes& given, ReduceFunction function);

  std::string name() const override { return name_of(function_); }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override {
    return function_ == ReduceFunction::kMax || function_ == ReduceFunction::kMin;
  }
  bool has_index_form() const override {
    return function_ <= ReduceFunction::kL1 && function_ != ReduceFunction::kMean;
  }

  ReduceFunction function() const { return function_; }
  // For each dimension of the input, its size if it is reduced, or else 1.
  const Shape& reduced() const { return reduced_; }
  // For each dimension of the output, the input's.
  const std::vector<std::size_t>& source_axes() const { return source_axes_; }

 private:
  ReduceFunction function_;
  Shape reduced_;
  std::vector<std::size_t> source_axes_;
};

std::vector<OpKind> reduction_kinds();

// The running sum or product along an axis.
class Cumulative final : public Op {
 public:
  Cumulative(const TensorSpec& data, const Attributes& given, ReduceFunction function);

  std::string name() const override {
    return function_ == ReduceFunction::kSum ? "cumsum" : "cumprod";
  }
  Record attributes() const override {
    return {{"axis", axis_}, {"exclusive", is_exclusive_}, {"reverse", is_reversed_}};
  }
  Cost cost() const override { return cost_with_flops(input().elements()); }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }
  bool has_index_form() const override { return true; }

  ReduceFunction function() const { return function_; }
  std::size_t axis() const { return axis_; }
  // An output leaves out the element at its own place.
  bool is_exclusive() const { return is_exclusive_; }
  bool is_reversed() const { return is_reversed_; }

 private:
  ReduceFunction function_;
  std::size_t axis_;
  bool is_exclusive_;
  bool is_reversed_;
};

}  // namespace layer_bench
