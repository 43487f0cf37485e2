#pragma once

#include <memory>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// The dense layers of a mixture of experts, on rows that are already in the order of their experts.
// Each token has `top_k` rows, for different experts that a seeded draw picks with equal odds.
//
// Inputs: the data; each further input of a dense layer, stacked for the experts that are used; and
// the first row of each of those experts.
class GroupedDense final : public Op {
 public:
  GroupedDense(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "grouped_dense"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return one_row_->has_8_bit_form(); }
  const Packing* packing() const override { return one_row_->packing(); }

  std::int64_t used_experts() const { return std::ssize(starts_) - 1; }
  // Of each expert that is used, and then the number of rows.
  const Shape& starts() const { return starts_; }
  // The place of the biases among the inputs, or 0 if it has none.
  std::size_t bias_input() const;
  // What one expert does with that many rows.
  std::shared_ptr<const Op> expert_on(std::int64_t rows) const;

 private:
  Record of_an_expert_;
  std::int64_t experts_;
  std::int64_t top_k_;
  std::shared_ptr<const Op> one_row_;
  Shape starts_{0};
};

}  // namespace layer_bench
