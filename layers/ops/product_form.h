#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// What brings a sum of 8-bit products back into range: one scale, one for each output channel, or
// those and one more for each row of the data.
enum class Scales : std::uint8_t { kTensor, kChannel, kRow };
inline EnumWords words_of(Scales /*enum*/) {
  return {"kind of scales", {"tensor", "channel", "row"}};
}

// The types and the scales of a convolution, a dense layer or a matmul. The scales are the op's
// last inputs, in fp32: those of the rows if it has them, and then the others.
class ProductForm {
 public:
  // Reads `output_dtype` and `scales`.
  ProductForm(DType dtype, const Attributes& given, Scales usual);

  DType output_dtype() const { return output_dtype_; }
  // None unless the factors have 8 bits. An output in int32 is the bare sum.
  std::optional<Scales> scales() const { return scales_; }
  // As cuBLASLt takes it.
  DType bias_dtype() const;

  // Those that are away from their defaults.
  Record attributes() const;

  // Operands whose values keep sums of `fan_in` products near 1, or within int8's range.
  Operand second_factor(Shape shape, std::int64_t fan_in, Role role) const;
  Operand bias(std::int64_t channels) const;
  std::vector<Operand> scale_operands(std::int64_t rows, std::int64_t channels,
                                      std::int64_t fan_in) const;

  // The sum for that row and channel of the op's output, times its scales.
  Expected scaled(Expected sum, const Op& op, const InputValues& values, std::int64_t row,
                  std::int64_t channel) const;

 private:
  double output_spread() const { return output_dtype_ == DType::kInt8 ? 30 : 1; }

  DType dtype_;
  DType output_dtype_;
  Scales usual_;
  std::optional<Scales> scales_;
};

}  // namespace layer_bench
