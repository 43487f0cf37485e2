#include "layers/cuda/gemm_problem.h"

#include <fmt/format.h>

#include <optional>

#include "support/errors.h"

namespace layer_bench::cuda {
namespace {

// Over the innermost batch dimensions in which each input is either always broadcast or never.
std::int64_t evenly_spaced_matrices(const Matmul& matmul) {
  const Shape& output = matmul.output().shape;
  const Shape first = matmul.view_of(0).shape;
  const Shape second = matmul.view_of(1).shape;
  std::optional<std::pair<bool, bool>> broadcasts;
  std::int64_t matrices = 1;
  for (std::size_t i = output.size() - 2; i-- > 0;) {
    if (output[i] == 1) continue;
    const std::pair here(first[i] == 1, second[i] == 1);
    if (broadcasts.value_or(here) != here) break;
    broadcasts = here;
    matrices *= output[i];
  }
  return matrices;
}

void expect(bool holds, const std::string& what_it_lacks) {
  if (!holds) throw Unsupported("cuBLASLt " + what_it_lacks);
}

// Its IMMA kernels, in the usual order of data.
void expect_int8_support(const GemmProblem& problem, int compute_capability) {
  expect(compute_capability >= 75, "has int8 tensor cores from sm_75 on");
  expect(is_integer(problem.output_dtype), "scales int8 products only into int8");
  expect(problem.scales != Scales::kRow, "has no scales for the rows of an int8 product");
  expect(!problem.has_bias && problem.activation.empty(),
         "has no bias or activation for an int8 product");
  expect(problem.depth % 4 == 0 && problem.columns % 4 == 0,
         "takes int8 products only with their depth and their channels in fours");
}

void expect_block_support(const GemmProblem& problem, int compute_capability, std::size_t version) {
  expect(version >= 120900, "scales products by block from CUDA 12.9 on");
  if (problem.blocks == GemmProblem::Blocks::kOf128) {
    expect(compute_capability == 90, "has blocks of 128 only on sm_90");
    expect(problem.rows % 4 == 0 && problem.columns % 4 == 0,
           "takes blocks of 128 only with the rows and the channels in fours");
    return;
  }
  expect(compute_capability >= 100, "multiplies in mxfp8 and nvfp4 from sm_100 on");
  expect(problem.depth % 32 == 0, "takes mxfp8 and nvfp4 only with a depth that 32 divides");
}

void expect_fp8_support(const GemmProblem& problem, int compute_capability, std::size_t version) {
  expect(problem.scales != Scales::kChannel, "scales fp8 products only by tensor or by row");
  expect(compute_capability >= 89, "multiplies in fp8 from sm_89 on");
  if (problem.blocks != GemmProblem::Blocks::kNone) {
    expect_block_support(problem, compute_capability, version);
  } else if (problem.scales == Scales::kRow) {
    expect(compute_capability == 90, "scales fp8 products by row only on sm_90");
    expect(version >= 120900, "scales fp8 products by row from CUDA 12.9 on");
    expect(problem.output_dtype != DType::kFp8, "cannot write fp8 from scales by row");
    expect(problem.calls * problem.matrices_a_call == 1, "has no scales by row for a batch");
  }
  expect(problem.depth % 16 == 0 &&
             problem.columns * bytes_per_element(problem.output_dtype) % 16 == 0,
         "takes fp8 products only if each matrix's rows are multiples of 16 bytes");
}

}  // namespace

void expect_cublas_support(const GemmProblem& problem, int compute_capability,
                           std::size_t version) {
  if (problem.dtype == DType::kInt8) return expect_int8_support(problem, compute_capability);
  if (problem.dtype == DType::kFp8) return expect_fp8_support(problem, compute_capability, version);
  const bool widens = bytes_per_element(problem.dtype) == 2 && problem.output_dtype == DType::kFp32;
  expect(problem.output_dtype == problem.dtype || widens,
         fmt::format("has no {} product that writes {}", name_of(problem.dtype),
                     name_of(problem.output_dtype)));
}

std::vector<Layout> GemmProblem::layouts_for(const Op& op) const {
  std::vector<Layout> layouts;
  for (const Operand& input : op.inputs()) {
    const bool is_moved = layouts.size() < is_relaid.size() && is_relaid.at(layouts.size());
    layouts.push_back(is_moved ? transposed_layout(input) : plain_layout(input));
  }
  return layouts;
}

GemmProblem GemmProblem::of(const Dense& dense) {
  return {.dtype = dense.dtype(),
          .output_dtype = dense.output().dtype,
          .bias_dtype = dense.form().bias_dtype(),
          .rows = dense.rows(),
          .columns = dense.channels(),
          .depth = dense.in_channels(),
          .is_transposed = {false, true},
          .scales = dense.form().scales(),
          .has_bias = dense.has_bias()};
}

GemmProblem GemmProblem::of(const Dense& dense, const Fused::Steps& then) {
  GemmProblem problem = of(dense);
  for (const auto& step : then) {
    // Nothing promises that the epilogue's tanh has all the digits of fp32.
    const bool is_narrow = bytes_per_element(dense.dtype()) == 2;
    const bool is_known = (adds_residual(*step) && !dense.has_scale()) || step->name() == "relu" ||
                          (step->name() == "gelu_tanh" && is_narrow);
    if (!is_known || !problem.activation.empty()) {
      throw Unsupported("cuBLASLt cannot fuse this " + step->name());
    }
    if (adds_residual(*step)) {
      problem.has_residual = true;
    } else {
      problem.activation = step->name();
    }
  }
  return problem;
}

GemmProblem GemmProblem::of(const Matmul& matmul) {
  GemmProblem problem{.dtype = matmul.dtype(),
                      .output_dtype = matmul.output().dtype,
                      .rows = matmul.rows(),
                      .columns = matmul.columns(),
                      .depth = matmul.depth(),
                      .is_transposed = {matmul.is_transposed(0), matmul.is_transposed(1)},
                      .scales = matmul.form().scales()};
  if (is_8_bit(problem.dtype)) {
    problem.is_relaid = {matmul.is_transposed(0), !matmul.is_transposed(1)};
    problem.is_transposed = {false, true};
  }
  const std::int64_t matrices = matmul.output().elements() / (problem.rows * problem.columns);
  // Against one matrix, a stack of matrices is one tall one, which fills the tiles better.
  if (matmul.inputs()[1].elements() == problem.depth * problem.columns &&
      !problem.is_transposed[0]) {
    problem.rows *= matrices;
    return problem;
  }
  const auto offsets_of = [matmul](std::int64_t matrix) {
    return Offsets{matmul.matrix_offset(0, matrix), matmul.matrix_offset(1, matrix),
                   matrix * matmul.rows() * matmul.columns()};
  };
  const std::int64_t in_a_call = problem.matrices_a_call = evenly_spaced_matrices(matmul);
  if (in_a_call > 1) problem.strides = offsets_of(1);
  problem.calls = matrices / in_a_call;
  problem.start_of = [=](std::int64_t call) { return offsets_of(call * in_a_call); };
  return problem;
}

}  // namespace layer_bench::cuda
