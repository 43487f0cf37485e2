#include "layers/ops/matmul.h"

#include <fmt/format.h>

namespace layer_bench {
namespace {

ProductForm matmul_form(DType dtype, const Attributes& given) {
  return {dtype, given, Scales::kTensor};
}

std::vector<Operand> matmul_operands(std::vector<Operand> data, const Attributes& given) {
  expect_tensors(data, 2);
  for (const Operand& operand : data) {
    if (operand.shape.size() >= 2) continue;
    throw InputError("each input needs at least 2 dimensions, but one is " +
                     shape_text(operand.shape));
  }
  const std::int64_t depth = data[1].shape.rbegin()[given.flag("transpose_b") ? 0 : 1];
  data[1] = matmul_form(data[1].dtype, given).second_factor(data[1].shape, depth, data[1].role);
  return data;
}

Shape batch_of(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }

}  // namespace

Matmul::Matmul(const std::vector<Operand>& data, const Attributes& given)
    : Op(matmul_operands(data, given)),
      is_transposed_{given.flag("transpose_a"), given.flag("transpose_b")},
      form_(matmul_form(dtype(), given)) {
  const Shape& first = data[0].shape;
  const Shape& second = data[1].shape;
  const std::int64_t second_depth = second.rbegin()[is_transposed(1) ? 0 : 1];
  if (second_depth != depth()) {
    throw InputError(fmt::format("{} has rows of {}, but {} has columns of {}", shape_text(first),
                                 depth(), shape_text(second), second_depth));
  }
  Shape result = broadcast_shape(batch_of(first), batch_of(second));
  result.push_back(first.rbegin()[is_transposed(0) ? 0 : 1]);
  result.push_back(second.rbegin()[is_transposed(1) ? 1 : 0]);
  add_output(result, form_.output_dtype());
  const std::int64_t all_rows = output().elements() / columns();
  for (const Operand& scales : form_.scale_operands(all_rows, columns(), depth())) {
    add_input(scales);
  }
}

Record Matmul::attributes() const {
  Record attributes{{"transpose_a", is_transposed(0)}, {"transpose_b", is_transposed(1)}};
  append(attributes, form_.attributes());
  return attributes;
}

Cost Matmul::cost() const {
  const std::int64_t macs = checked_multiply(output().elements(), depth());
  Cost cost = cost_with_flops(checked_multiply(2, macs));
  cost.macs = macs;
  return cost;
}

Expected Matmul::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  const std::int64_t matrix = offset_of(batch_of(index), batch_of(output().shape));
  const std::int64_t first = matrix_offset(0, matrix);
  const std::int64_t second = matrix_offset(1, matrix);
  const std::int64_t row = index.rbegin()[1];
  const std::int64_t column = index.back();
  Expected sum;
  for (std::int64_t i = 0; i < depth(); ++i) {
    sum.add(values.at(0, first + (is_transposed(0) ? (i * rows()) + row : (row * depth()) + i)) *
            values.at(1, second + (is_transposed(1) ? (column * depth()) + i
                                                    : (i * columns()) + column)));
  }
  return form_.scaled(sum, *this, values, (matrix * rows()) + row, column);
}

Matmul::View Matmul::view_of(std::size_t input) const {
  Shape shape = inputs().at(input).shape;
  shape.insert(shape.begin(), output().shape.size() - shape.size(), 1);
  Shape strides = row_major_strides(shape);
  if (is_transposed(input)) {
    std::swap(shape.rbegin()[0], shape.rbegin()[1]);
    std::swap(strides.rbegin()[0], strides.rbegin()[1]);
  }
  return {.shape = shape, .strides = strides};
}

std::int64_t Matmul::matrix_offset(std::size_t input, std::int64_t output_matrix) const {
  const View view = view_of(input);
  const Index index = index_at(output_matrix, batch_of(output().shape));
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < index.size(); ++i) {
    if (view.shape[i] > 1) offset += index[i] * view.strides[i];
  }
  return offset;
}

}  // namespace layer_bench
