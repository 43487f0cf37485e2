#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <vector>

#include "layers/cuda/cublas_gemm.h"
#include "layers/dtype.h"

// A product as the real cuBLASLt's descriptors state it, with the rules and the arithmetic of
// cuBLAS's manual for cublasLtMatmul. A wrong transpose, stride or type gives a wrong answer.
namespace layer_bench::gpu_double {

template <class T, class Descriptor, class Attribute>
T attribute_of(const auto& get, Descriptor descriptor, Attribute attribute) {
  T value{};
  std::size_t written = 0;
  cuda::check(get(descriptor, attribute, static_cast<void*>(&value), sizeof(T), &written),
              "reading an attribute");
  return value;
}

// Column-major. Its rows and columns are as seen after its transpose, if it has one.
struct Matrix {
  Matrix(const void* start, cublasLtMatrixLayout_t layout, cublasOperation_t operation);

  // The greatest power of two, up to 16, that divides the bytes between its columns and matrices.
  std::int64_t stride_alignment() const;
  // The same of its address too.
  std::int64_t alignment() const;

  const void* data;
  bool is_transposed;
  DType dtype = DType::kFp32;
  bool is_fp4 = false;  // then its dtype is fp8, whose rules it shares
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t leading = 0;
  std::int64_t count = 1;
  std::int64_t batch_stride = 0;
};

struct Product {
  Product(cublasLtMatmulDesc_t matmul, Matrix first, Matrix second, Matrix addend, Matrix output);

  // Success only for a combination that the manual lists for the double's GPU.
  cublasStatus_t support() const;

  // With each of `splits` partial sums rounded to the output's type, if there are several.
  void compute(const std::vector<double>& alphas, double beta, int splits) const;

  bool has_bias() const { return (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0; }

  Matrix a, b, c, d;
  cublasComputeType_t compute_type;
  DType scale_type;
  cublasLtPointerMode_t pointer_mode;
  std::uint32_t epilogue;  // whose number is the sum of its parts'
  const void* bias;
  DType bias_type;
  const float* a_scale;
  const float* b_scale;
  std::int32_t a_scale_mode;
  std::int32_t b_scale_mode;
};

}  // namespace layer_bench::gpu_double
