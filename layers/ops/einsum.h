#pragma once

#include <memory>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// A sum of products in Einstein's notation, such as "bqd,bkd->bqk". As in PyTorch, its inputs are
// multiplied from left to right, by batched matrix products and whatever copies those need.
class Einsum final : public Op {
 public:
  // Tensors go by number: the op's inputs, and then each step's output. The last is the result.
  struct Step {
    std::shared_ptr<const Op> op;
    std::vector<std::size_t> inputs;
  };

  Einsum(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "einsum"; }
  Record attributes() const override { return {{"equation", equation_}}; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  const std::vector<Step>& steps() const { return steps_; }

 private:
  std::string equation_;
  // A letter for each dimension. Those under an ellipsis have digits.
  std::vector<std::string> input_labels_;
  std::string output_labels_;
  std::map<char, std::int64_t> sizes_;
  std::vector<Step> steps_;
};

}  // namespace layer_bench
