#pragma once

#include <array>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"
#include "layers/ops/product_form.h"

namespace layer_bench {

// The product of two matrices in the last two dimensions, for each index of those before, which
// broadcast. Either input may be stored transposed. In an 8-bit dtype its scales follow them.
class Matmul final : public Op {
 public:
  Matmul(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "matmul"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const ProductForm& form() const { return form_; }
  bool is_transposed(std::size_t input) const { return is_transposed_.at(input); }
  std::int64_t rows() const { return output().shape.rbegin()[1]; }
  std::int64_t columns() const { return output().shape.back(); }
  std::int64_t depth() const { return input().shape.rbegin()[is_transposed(0) ? 1 : 0]; }

  // The input as the product sees it: of the output's rank, and transposed if it is to be.
  struct View {
    Shape shape;
    Shape strides;
  };
  View view_of(std::size_t input) const;

  // Where the input's matrix starts, in elements, for the output's matrix of that number.
  std::int64_t matrix_offset(std::size_t input, std::int64_t output_matrix) const;

 private:
  std::array<bool, 2> is_transposed_;
  ProductForm form_;
};

}  // namespace layer_bench
