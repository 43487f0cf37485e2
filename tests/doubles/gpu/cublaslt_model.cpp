#include "tests/doubles/gpu/cublaslt_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>
#include <tuple>

#include "tests/doubles/gpu/narrow_types.h"
#include "tests/doubles/gpu/state.h"

namespace layer_bench::gpu_double {
namespace {

using enum DType;

constexpr std::int32_t kScalarScale = 0;
constexpr std::int32_t kScaleOf16 = 1;
constexpr std::int32_t kScaleOf32 = 2;
constexpr std::int32_t kOuterVectorScale = 3;
constexpr std::int32_t kScaleOf128 = 4;
constexpr std::int32_t kScaleOf128By128 = 5;
constexpr std::int32_t kFp4Number = 33;  // CUDA_R_4F_E2M1

DType dtype_of(cudaDataType_t type) {
  return std::map<cudaDataType_t, DType>{
      {CUDA_R_16F, kFp16}, {CUDA_R_16BF, kBf16},   {CUDA_R_32F, kFp32}, {CUDA_R_64F, kFp64},
      {CUDA_R_8I, kInt8},  {CUDA_R_8F_E4M3, kFp8}, {CUDA_R_32I, kInt32}}
      .at(type);
}

template <class T>
T setting_of(cublasLtMatmulDesc_t matmul, cublasLtMatmulDescAttributes_t attribute) {
  return attribute_of<T>(cublasLtMatmulDescGetAttribute, matmul, attribute);
}

// By default the output's, but fp32 for int8; fp8 with an 8-bit or fp32 output has bf16.
DType bias_type_of(cublasLtMatmulDesc_t matmul, DType factors, DType output) {
  const auto given = setting_of<std::int32_t>(matmul, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);
  if (given >= 0) return dtype_of(static_cast<cudaDataType_t>(given));
  if (factors == kFp8 && output != kFp16) return kBf16;
  return factors == kInt8 ? kFp32 : output;
}

// The tables under "Datatypes Supported". int8 has only the rows of its tensor cores.
bool has_listed_types(const Product& product) {
  using Row = std::tuple<cublasComputeType_t, DType, DType, DType, DType, DType>;
  // clang-format off
  static const std::set<Row> kRows{
      // compute                     scale   A, B   C       D       bias
      {CUBLAS_COMPUTE_32F,           kFp32,  kBf16, kBf16,  kBf16,  kBf16},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp16, kFp16,  kFp16,  kFp16},
      {CUBLAS_COMPUTE_32F,           kFp32,  kBf16, kFp32,  kFp32,  kFp32},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp16, kFp32,  kFp32,  kFp32},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp32, kFp32,  kFp32,  kFp32},
      {CUBLAS_COMPUTE_32F_FAST_TF32, kFp32,  kFp32, kFp32,  kFp32,  kFp32},
      {CUBLAS_COMPUTE_64F,           kFp64,  kFp64, kFp64,  kFp64,  kFp64},
      {CUBLAS_COMPUTE_32I,           kInt32, kInt8, kInt32, kInt32, kFp32},
      {CUBLAS_COMPUTE_32I,           kFp32,  kInt8, kInt8,  kInt8,  kFp32},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp8,  kBf16,  kBf16,  kBf16},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp8,  kBf16,  kFp8,   kBf16},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp8,  kFp16,  kFp16,  kFp16},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp8,  kFp16,  kFp8,   kFp16},
      {CUBLAS_COMPUTE_32F,           kFp32,  kFp8,  kFp32,  kFp32,  kBf16}};
  // clang-format on
  return product.a.dtype == product.b.dtype &&
         kRows.contains({product.compute_type, product.scale_type, product.a.dtype, product.c.dtype,
                         product.d.dtype, product.bias_type});
}

bool is_tn(const Product& product) { return product.a.is_transposed && !product.b.is_transposed; }

// "To use IMMA kernels", with the regular order of data, for which "Epilogue is not supported".
bool suits_int8(const Product& product) {
  const std::array sizes{product.a.leading, product.b.leading, product.c.leading, product.a.rows,
                         product.a.columns};
  return is_tn(product) && std::ranges::all_of(sizes, [](auto size) { return size % 4 == 0; }) &&
         product.pointer_mode != CUBLASLT_POINTER_MODE_DEVICE_VECTOR &&
         product.pointer_mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO &&
         product.epilogue == CUBLASLT_EPILOGUE_DEFAULT;
}

// "16/32-Element 1D Block Scaling" and "128-element 1D and 128x128 2D Block Scaling".
bool suits_blocks(const Product& product, int capability) {
  const auto [a_mode, b_mode] = std::pair(product.a_scale_mode, product.b_scale_mode);
  const auto is_aligned = [](const void* scales) {
    return scales != nullptr && reinterpret_cast<std::intptr_t>(scales) % 16 == 0;
  };
  if (!is_tn(product) || !is_aligned(product.a_scale) || !is_aligned(product.b_scale) ||
      product.d.dtype == kFp8) {
    return false;
  }
  if (a_mode == b_mode && a_mode == (product.a.is_fp4 ? kScaleOf16 : kScaleOf32)) {
    return capability >= 100;
  }
  return capability == 90 && !product.a.is_fp4 && std::min(a_mode, b_mode) == kScaleOf128 &&
         product.d.rows % 4 == 0 && product.d.columns % 4 == 0;
}

// "To use tensor- or block-scaled FP8 kernels", and "Scaling Mode Support Overview".
bool suits_fp8(const Product& product) {
  const int capability = description().gpu.compute_capability;
  const bool is_aligned =
      std::ranges::all_of(std::array{product.a, product.b, product.c, product.d},
                          [](const Matrix& matrix) { return matrix.stride_alignment() == 16; });
  const bool has_outer_vectors = product.a_scale_mode == kOuterVectorScale && capability == 90 &&
                                 product.d.dtype != kFp8 && product.d.count == 1 &&
                                 product.a_scale != nullptr && product.b_scale != nullptr;
  return capability >= 89 && is_aligned && (is_tn(product) || capability == 100) &&
         product.pointer_mode <= CUBLASLT_POINTER_MODE_DEVICE &&
         product.a.is_fp4 == product.b.is_fp4 &&
         (suits_blocks(product, capability) ||
          (product.a_scale_mode == product.b_scale_mode && !product.a.is_fp4 &&
           (product.a_scale_mode == kScalarScale || has_outer_vectors)));
}

double activated(std::uint32_t epilogue, double x) {
  if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0) return std::max(x, 0.0);
  if ((epilogue & CUBLASLT_EPILOGUE_GELU) == 0) return x;
  return 0.5 * x *
         (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * std::pow(x, 3)))));
}

std::byte* address_of(const Matrix& matrix, std::int64_t number, std::int64_t row,
                      std::int64_t column) {
  if (matrix.is_transposed) std::swap(row, column);
  const std::int64_t offset = (number * matrix.batch_stride) + row + (column * matrix.leading);
  return static_cast<std::byte*>(const_cast<void*>(matrix.data)) +
         (offset * bytes_per_element(matrix.dtype));
}

double element_at(DType dtype, const void* data, std::int64_t offset = 0) {
  double value = 0;
  decode(dtype, static_cast<const std::byte*>(data) + (offset * bytes_per_element(dtype)),
         {&value, 1});
  return value;
}

// One of its rows, or one of its columns, as a factor of a product.
std::vector<double> line_of(const Matrix& matrix, std::int64_t number, std::int64_t index,
                            bool is_row, bool is_tf32) {
  std::vector<double> line(is_row ? matrix.columns : matrix.rows);
  for (std::int64_t i = 0; i < std::ssize(line); ++i) {
    line[i] = matrix.is_fp4
                  ? narrow_number_at(NarrowType::kE2M1, matrix.data, (index * matrix.leading) + i)
                  : element_at(matrix.dtype,
                               address_of(matrix, number, is_row ? index : i, is_row ? i : index));
    if (is_tf32) line[i] = round_to(kFp16, line[i]);  // which has as many digits
  }
  return line;
}

double sum_of_products(const std::vector<double>& row, const std::vector<double>& column,
                       std::int64_t splits, DType output) {
  double sum = 0;
  for (std::int64_t part = 0; part < splits; ++part) {
    const std::int64_t first = std::ssize(row) * part / splits;
    const std::int64_t end = std::ssize(row) * (part + 1) / splits;
    sum = std::inner_product(row.begin() + first, row.begin() + end, column.begin() + first, sum);
    if (splits > 1) sum = round_to(output, sum);
  }
  return sum;
}

// Of the element at `place` along the depth, in line `index` of a factor's `lines`.
double scale_at(const float* scales, std::int32_t mode, std::int64_t lines, std::int64_t depth,
                std::int64_t index, std::int64_t place) {
  if (mode == kScalarScale || mode == kOuterVectorScale) {
    return scales[mode == kScalarScale ? 0 : index];
  }
  if (mode == kScaleOf128) return scales[(place / 128 * lines) + index];
  const std::int64_t block = mode == kScaleOf128By128 ? 128 : 16 * mode;
  const std::int64_t inner_dim = 4 * divide_rounding_up(depth, 4 * block);
  const std::int64_t inner = place / block;
  if (mode == kScaleOf128By128) return scales[(index / 128 * inner_dim) + inner];
  const std::int64_t outer = index % 128;
  const std::int64_t offset = ((inner - (inner % 4) + (index / 128 * inner_dim)) * 128) +
                              (outer % 32 * 16) + (outer / 32 * 4) + (inner % 4);
  return mode == kScaleOf16 ? element_at(kFp8, scales, offset)
                            : narrow_number_at(NarrowType::kE8M0, scales, offset);
}

std::vector<double> scaled(std::vector<double> line, const float* scales, std::int32_t mode,
                           std::int64_t lines, std::int64_t index) {
  for (std::int64_t i = 0; scales != nullptr && i < std::ssize(line); ++i) {
    line[i] *= scale_at(scales, mode, lines, std::ssize(line), index, i);
  }
  return line;
}

}  // namespace

Matrix::Matrix(const void* start, cublasLtMatrixLayout_t layout, cublasOperation_t operation)
    : data(start), is_transposed(operation != CUBLAS_OP_N) {
  const auto number = [&](cublasLtMatrixLayoutAttribute_t attribute) {
    return attribute_of<std::int64_t>(cublasLtMatrixLayoutGetAttribute, layout, attribute);
  };
  const auto type = attribute_of<std::int32_t>(cublasLtMatrixLayoutGetAttribute, layout,
                                               CUBLASLT_MATRIX_LAYOUT_TYPE);
  is_fp4 = type == kFp4Number;
  dtype = is_fp4 ? kFp8 : dtype_of(static_cast<cudaDataType_t>(type));
  rows = number(CUBLASLT_MATRIX_LAYOUT_ROWS);
  columns = number(CUBLASLT_MATRIX_LAYOUT_COLS);
  leading = number(CUBLASLT_MATRIX_LAYOUT_LD);
  count = attribute_of<std::int32_t>(cublasLtMatrixLayoutGetAttribute, layout,
                                     CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
  batch_stride = number(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
  require(leading >= rows, "a leading dimension is too small");
  if (is_transposed) std::swap(rows, columns);
}

std::int64_t Matrix::stride_alignment() const {
  return std::gcd(16,
                  std::gcd(leading, batch_stride) * bytes_per_element(dtype) / (is_fp4 ? 2 : 1));
}

std::int64_t Matrix::alignment() const {
  return std::gcd(stride_alignment(), reinterpret_cast<std::intptr_t>(data));
}

Product::Product(cublasLtMatmulDesc_t matmul, Matrix first, Matrix second, Matrix addend,
                 Matrix output)
    : a(first),
      b(second),
      c(addend),
      d(output),
      compute_type(setting_of<cublasComputeType_t>(matmul, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE)),
      scale_type(dtype_of(setting_of<cudaDataType_t>(matmul, CUBLASLT_MATMUL_DESC_SCALE_TYPE))),
      pointer_mode(setting_of<cublasLtPointerMode_t>(matmul, CUBLASLT_MATMUL_DESC_POINTER_MODE)),
      epilogue(setting_of<std::uint32_t>(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE)),
      bias(setting_of<const void*>(matmul, CUBLASLT_MATMUL_DESC_BIAS_POINTER)),
      bias_type(bias_type_of(matmul, a.dtype, d.dtype)),
      a_scale(setting_of<const float*>(matmul, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER)),
      b_scale(setting_of<const float*>(matmul, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER)),
      a_scale_mode(setting_of<std::int32_t>(matmul, CUBLASLT_MATMUL_DESC_A_SCALE_MODE)),
      b_scale_mode(setting_of<std::int32_t>(matmul, CUBLASLT_MATMUL_DESC_B_SCALE_MODE)) {}

cublasStatus_t Product::support() const {
  const bool has_scales = a_scale != nullptr || b_scale != nullptr;
  if (a.rows != d.rows || b.columns != d.columns || a.columns != b.rows || a.count != d.count ||
      b.count != d.count || c.count != d.count || (has_scales && a.dtype != kFp8)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  // TensorFlow found that larger batches fail with some kernels.
  const bool is_listed = has_listed_types(*this) && d.count <= 65'535 &&
                         (a.dtype != kInt8 || suits_int8(*this)) &&
                         (a.dtype != kFp8 || suits_fp8(*this));
  return is_listed ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

void Product::compute(const std::vector<double>& alphas, double beta, int splits) const {
  const bool is_tf32 = compute_type == CUBLAS_COMPUTE_32F_FAST_TF32;
  for (std::int64_t number = 0; number < d.count; ++number) {
    std::vector<std::vector<double>> columns(d.columns);
    for (std::int64_t j = 0; j < d.columns; ++j) {
      columns[j] =
          scaled(line_of(b, number, j, false, is_tf32), b_scale, b_scale_mode, d.columns, j);
    }
    for (std::int64_t i = 0; i < d.rows; ++i) {
      const std::vector row =
          scaled(line_of(a, number, i, true, is_tf32), a_scale, a_scale_mode, d.rows, i);
      for (std::int64_t j = 0; j < d.columns; ++j) {
        double sum = sum_of_products(row, columns[j], splits, d.dtype) * alphas[i % alphas.size()];
        if (beta != 0) sum += beta * element_at(c.dtype, address_of(c, number, i, j));
        if (has_bias()) sum += element_at(bias_type, bias, i);
        sum = activated(epilogue, sum);
        encode(d.dtype, {&sum, 1}, address_of(d, number, i, j));
      }
    }
  }
}

}  // namespace layer_bench::gpu_double
