#include "layers/ops/product_form.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace layer_bench {
namespace {

// Without VNNI, x86 adds pairs of products in 16 bits. Some of oneDNN's kernels then saturate on
// weights of over 7 bits, and the others halve them, so int8 weights are small and even.
constexpr double kLargestInt8Weight = 0.49;

DType read_output_dtype(DType dtype, const Attributes& given) {
  const auto wanted = given.choice<DType>("output_dtype", dtype);
  if (wanted == dtype || (dtype == DType::kTf32 && wanted == DType::kFp32)) return dtype;
  const bool is_usual_float =
      wanted == DType::kFp16 || wanted == DType::kBf16 || wanted == DType::kFp32;
  if (is_usual_float || (wanted == DType::kInt32 && dtype == DType::kInt8)) return wanted;
  throw AttributeError(
      "output_dtype",
      fmt::format("is {}, but a product in {} writes fp16, bf16, fp32{} or its own dtype",
                  name_of(wanted), name_of(dtype), dtype == DType::kInt8 ? ", int32" : ""));
}

}  // namespace

ProductForm::ProductForm(DType dtype, const Attributes& given, Scales usual)
    : dtype_(dtype), output_dtype_(read_output_dtype(dtype, given)), usual_(usual) {
  const auto scales = given.choice<Scales>("scales", usual);
  if (is_8_bit(dtype) && output_dtype_ != DType::kInt32) scales_ = scales;
  if (!is_8_bit(dtype) || scales_) return;
  for (const auto& [key, is_given] : {std::pair("scales", given.find("scales") != nullptr),
                                      std::pair("bias", given.flag("bias"))}) {
    if (is_given) throw AttributeError(key, "cannot go with int32 outputs, which are bare sums");
  }
}

DType ProductForm::bias_dtype() const {
  if (dtype_ == DType::kInt8) return DType::kFp32;
  if (dtype_ != DType::kFp8) return output_dtype_;
  if (output_dtype_ == DType::kFp16) return DType::kFp16;
  return scales_ == Scales::kChannel ? DType::kFp32 : DType::kBf16;  // cuBLASLt has no such scales
}

Record ProductForm::attributes() const {
  Record attributes;
  if (output_dtype_ != dtype_) attributes.emplace_back("output_dtype", name_of(output_dtype_));
  // An fp8 row without them is of a release whose default was `channel`.
  if (scales_ && (*scales_ != usual_ || dtype_ == DType::kFp8)) {
    attributes.emplace_back("scales", name_of(*scales_));
  }
  return attributes;
}

Operand ProductForm::second_factor(Shape shape, std::int64_t fan_in, Role role) const {
  const TensorSpec tensor{std::move(shape), dtype_};
  if (dtype_ == DType::kInt8) return {tensor, role, -kLargestInt8Weight, kLargestInt8Weight, 2};
  const double bound = dtype_ == DType::kFp8 ? 1 : std::sqrt(3.0 / static_cast<double>(fan_in));
  return {tensor, role, -bound, bound};
}

Operand ProductForm::bias(std::int64_t channels) const {
  const double bound = is_8_bit(dtype_) ? output_spread() / 2 : 1;
  return {{{channels}, bias_dtype()}, Role::kParameter, -bound, bound};
}

std::vector<Operand> ProductForm::scale_operands(std::int64_t rows, std::int64_t channels,
                                                 std::int64_t fan_in) const {
  std::vector<Operand> operands;
  if (!scales_) return operands;
  if (scales_ == Scales::kRow) operands.push_back({{{rows}}, Role::kStatistic, 0.5, 1.5});
  const double largest = dtype_ == DType::kInt8 ? kLargestInt8Weight : 1;
  const double scale = output_spread() * std::sqrt(3.0 / static_cast<double>(fan_in)) *
                       std::numbers::sqrt3 / (largest * std::pow(unit_of(dtype_), 2));
  const TensorSpec scales{.shape = {scales_ == Scales::kTensor ? 1 : channels}};
  operands.push_back({scales, Role::kStatistic, 0.8 * scale, 1.2 * scale});
  return operands;
}

Expected ProductForm::scaled(Expected sum, const Op& op, const InputValues& values,
                             std::int64_t row, std::int64_t channel) const {
  if (!scales_) return sum;
  const std::size_t last = op.inputs().size() - 1;
  const double scale = values.at(last, scales_ == Scales::kTensor ? 0 : channel) *
                       (scales_ == Scales::kRow ? values.at(last - 1, row) : 1);
  sum.value *= scale;
  sum.sum_of_squares *= scale * scale;
  return sum;
}

}  // namespace layer_bench
