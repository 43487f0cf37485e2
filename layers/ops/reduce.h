#pragma once

#include <cstdint>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"
#include "support/named_enum.h"

namespace layer_bench {

enum class ReduceFunction : std::uint8_t { kSum, kMean, kMax, kMin };
inline EnumWords words_of(ReduceFunction /*enum*/) {
  return {"op", {"reduce_sum", "reduce_mean", "reduce_max", "reduce_min"}};
}

// Reduces some axes of its input, by default all of them, to one element.
class Reduce final : public Op {
 public:
  Reduce(const TensorSpec& data, const Attributes& given, ReduceFunction function);

  std::string name() const override { return name_of(function_); }
  Record attributes() const override;
  Cost cost() const override { return cost_with_flops(input().elements()); }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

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

}  // namespace layer_bench
