#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "layers/ops/dense.h"
#include "layers/ops/fused.h"
#include "layers/ops/matmul.h"
#include "layers/planner.h"

namespace layer_bench::cuda {

// An op as products of row-major matrices: output = first input * second input.
struct GemmProblem {
  using Offsets = std::array<std::int64_t, 3>;  // in elements: of the two inputs, and the output
  // Groups along the depth of both factors, each with a scale. With the last, the factors are fp4.
  enum class Blocks : std::uint8_t { kNone, kOf128, kMxFp8, kNvFp4 };

  static GemmProblem of(const Dense& dense);
  // Throws Unsupported unless cuBLASLt can take those steps too.
  static GemmProblem of(const Dense& dense, const Fused::Steps& then);
  static GemmProblem of(const Matmul& matmul);

  // Of the op's inputs. In 8 bits both factors have their depth innermost, whatever the op says.
  std::vector<Layout> layouts_for(const Op& op) const;

  DType dtype = DType::kFp32;
  DType output_dtype = DType::kFp32;
  DType bias_dtype = DType::kFp32;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
  std::array<bool, 2> is_transposed{};
  std::array<bool, 2> is_relaid{};  // the input lies in memory as the op's transpose
  // What is done to the product, in this order.
  std::optional<Scales> scales;
  bool has_residual = false;  // the last input
  bool has_bias = false;      // for each column
  std::string activation;     // "relu", "gelu_tanh" or none

  Blocks blocks = Blocks::kNone;  // then the scales lie where those of rows and channels would
  std::int64_t alignment = kBufferAlignment;  // of each tensor's start

  // One call takes matrices that lie evenly apart. A broadcast may need several calls.
  std::int64_t matrices_a_call = 1;
  Offsets strides{};
  std::int64_t calls = 1;
  std::function<Offsets(std::int64_t call)> start_of = [](std::int64_t /*call*/) {
    return Offsets{};
  };
};

// Throws Unsupported, with the reason, unless cuBLAS's documentation lists the problem's types,
// scales and sizes for that GPU. The version is as cublasLtGetVersion gives it.
void expect_cublas_support(const GemmProblem& problem, int compute_capability, std::size_t version);

}  // namespace layer_bench::cuda
