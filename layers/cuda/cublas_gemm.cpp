#include "layers/cuda/cublas_gemm.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>

#include "layers/cuda/owned.h"

namespace layer_bench::cuda {
namespace {

constexpr std::uint64_t kLargestWorkspace = std::uint64_t{32} << 20U;  // NVIDIA's advice for Hopper
// Some of cuBLASLt's kernels put the batch in a dimension of the grid that ends at 65,535.
constexpr std::int64_t kMostMatricesACall = std::int64_t{63} * 1024;
// The headers name these from CUDA 12.9 on. The modes of the scales are those of cuBLASLt's A and
// B, by GemmProblem::Blocks: vectors, blocks of 128x128 and of 128, and of 32 and 16.
constexpr std::int32_t kFp4Type = 33;
constexpr auto kScaleModes =
    std::to_array<std::pair<std::int32_t, std::int32_t>>({{3, 3}, {5, 4}, {2, 2}, {1, 1}});

using Operation = Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy>;
using Matrix = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
using Preference = Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy>;

cudaDataType_t blas_type_of(DType dtype) {
  switch (dtype) {
    case DType::kFp16:
      return CUDA_R_16F;
    case DType::kBf16:
      return CUDA_R_16BF;
    case DType::kFp64:
      return CUDA_R_64F;
    case DType::kInt8:
      return CUDA_R_8I;
    case DType::kFp8:
      return CUDA_R_8F_E4M3;
    case DType::kInt32:
      return CUDA_R_32I;
    case DType::kInt64:
      throw Unsupported("cuBLASLt has no int64 products");
    case DType::kFp32:
    case DType::kTf32:
      break;
  }
  return CUDA_R_32F;
}

cublasComputeType_t blas_compute_type_of(DType dtype) {
  if (dtype == DType::kFp64) return CUBLAS_COMPUTE_64F;
  if (dtype == DType::kInt8) return CUBLAS_COMPUTE_32I;
  return dtype == DType::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// Its GELU is the one by tanh.
cublasLtEpilogue_t epilogue_of(const GemmProblem& problem) {
  if (problem.activation == "relu") {
    return problem.has_bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  }
  if (problem.activation == "gelu_tanh") {
    return problem.has_bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  }
  return problem.has_bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

// The type of alpha and beta.
DType scale_type_of(const GemmProblem& problem) {
  return problem.output_dtype == DType::kInt32 ? DType::kInt32 : accumulator_of(problem.dtype);
}

// The type of the addend, C, which for an fp8 output must be a wider one.
DType addend_type_of(const GemmProblem& problem) {
  return problem.output_dtype == DType::kFp8 ? DType::kBf16 : problem.output_dtype;
}

// cuBLASLt is column-major, so it sees each of our row-major matrices transposed. `tensor` counts
// as in GemmProblem::Offsets.
Matrix layout_of(const GemmProblem& problem, std::size_t tensor, DType dtype,
                 std::int64_t matrices) {
  std::int64_t rows = tensor == 1 ? problem.depth : problem.rows;
  std::int64_t columns = tensor == 0 ? problem.depth : problem.columns;
  if (tensor < 2 && problem.is_transposed.at(tensor)) std::swap(rows, columns);
  auto matrix = own<Matrix>([&](auto* created) {
    const std::int64_t its_rows = columns;
    const std::int64_t its_columns = rows;
    const bool is_fp4 = tensor < 2 && problem.blocks == GemmProblem::Blocks::kNvFp4;
    check(cublasLtMatrixLayoutCreate(
              created, is_fp4 ? static_cast<cudaDataType_t>(kFp4Type) : blas_type_of(dtype),
              its_rows, its_columns, its_rows),
          "cublasLtMatrixLayoutCreate");
  });
  const auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
    check(cublasLtMatrixLayoutSetAttribute(matrix.get(), attribute, &value, sizeof value),
          "cublasLtMatrixLayoutSetAttribute");
  };
  set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<std::int32_t>(matrices));
  set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, problem.strides.at(tensor));
  return matrix;
}

// Of the start of any of a tensor's matrices, which have that many elements.
std::uint32_t alignment_of(const GemmProblem& problem, DType dtype, std::int64_t elements) {
  const bool is_alone = problem.calls * problem.matrices_a_call == 1;
  return is_alone ? problem.alignment
                  : std::gcd(problem.alignment, elements * bytes_per_element(dtype));
}

// One call of cublasLtMatmul, for that many matrices. The transposed output is the second input's
// transpose times the first's, so cuBLASLt's A is our second input. Its rows are our columns, as
// its bias and its vector of alphas expect.
class Gemm {
 public:
  // `inputs` are the op's, of which the descriptor takes the bias and the scales.
  Gemm(const GemmProblem& problem, std::int64_t matrices, std::span<const void* const> inputs)
      : problem_(problem),
        first_(layout_of(problem, 0, problem.dtype, matrices)),
        second_(layout_of(problem, 1, problem.dtype, matrices)),
        addend_(layout_of(problem, 2, addend_type_of(problem), matrices)),
        output_(layout_of(problem, 2, problem.output_dtype, matrices)) {
    matmul_ = own<Operation>([&](auto* matmul) {
      check(cublasLtMatmulDescCreate(matmul, blas_compute_type_of(problem.dtype),
                                     blas_type_of(scale_type_of(problem))),
            "cublasLtMatmulDescCreate");
    });
    if (problem.is_transposed[1]) set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    if (problem.is_transposed[0]) set(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue_of(problem));
    if (problem.has_bias) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, inputs[WeightedOp::kBias]);
    if (problem.has_bias && problem.dtype == DType::kFp8) {
      set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, blas_type_of(problem.bias_dtype));
    }
    if (problem.scales) set_scales(inputs);
  }

  std::vector<cublasLtMatmulHeuristicResult_t> algorithms(cublasLtHandle_t handle,
                                                          int wanted) const {
    const auto preference = own<Preference>([](auto* created) {
      check(cublasLtMatmulPreferenceCreate(created), "cublasLtMatmulPreferenceCreate");
    });
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof value),
            "cublasLtMatmulPreferenceSetAttribute");
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kLargestWorkspace);
    // PyTorch lets cuBLASLt add the parts of a split sum in the output's type, so we do too, to get
    // the same kernels. 8 bits are too few for that.
    if (is_8_bit(problem_.output_dtype)) {
      prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
             std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    }
    const GemmProblem& sizes = problem_;
    const std::int64_t outputs = sizes.rows * sizes.columns;
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
           alignment_of(sizes, sizes.dtype, sizes.depth * sizes.columns));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
           alignment_of(sizes, sizes.dtype, sizes.rows * sizes.depth));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
           alignment_of(sizes, sizes.output_dtype, outputs));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES,
           alignment_of(sizes, sizes.output_dtype, outputs));
    std::vector<cublasLtMatmulHeuristicResult_t> results(wanted);
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle, matmul_.get(), second_.get(), first_.get(),
                                         addend_.get(), output_.get(), preference.get(), wanted,
                                         results.data(), &found),
          "cublasLtMatmulAlgoGetHeuristic");
    results.resize(found);
    std::erase_if(results,
                  [](const auto& result) { return result.state != CUBLAS_STATUS_SUCCESS; });
    return results;
  }

  void launch(const Target& target, const cublasLtMatmulAlgo_t* algorithm, const Binding& binding,
              const GemmProblem::Offsets& start, std::size_t workspace_bytes) const {
    const std::int64_t size = bytes_per_element(problem_.dtype);
    const void* first = static_cast<const std::byte*>(binding.inputs[0]) + (start[0] * size);
    const void* second = static_cast<const std::byte*>(binding.inputs[1]) + (start[1] * size);
    void* output = static_cast<std::byte*>(binding.outputs[0]) +
                   (start[2] * bytes_per_element(problem_.output_dtype));
    const void* addend = problem_.has_residual ? binding.inputs.back() : output;
    if (addend_type_of(problem_) != problem_.output_dtype) addend = nullptr;
    const auto multiply = [&]<class Scale>(const Scale one) {
      const Scale on_host = problem_.has_residual ? 1 : 0;
      const void* alpha = scales_by_alpha() ? binding.inputs.back() : &one;
      const void* beta =
          scales_by_alpha() && problem_.scales == Scales::kTensor ? target.zeros : &on_host;
      check(cublasLtMatmul(target.cublas, matmul_.get(), alpha, second, second_.get(), first,
                           first_.get(), beta, addend, addend_.get(), output, output_.get(),
                           algorithm, binding.workspace, workspace_bytes, target.stream),
            "cublasLtMatmul");
    };
    const DType scale_type = scale_type_of(problem_);
    if (scale_type == DType::kInt32) return multiply(std::int32_t{1});
    scale_type == DType::kFp64 ? multiply(1.0) : multiply(1.0F);
  }

 private:
  template <class T>
  void set(cublasLtMatmulDescAttributes_t attribute, const T& value) {
    check(cublasLtMatmulDescSetAttribute(matmul_.get(), attribute, static_cast<const void*>(&value),
                                         sizeof(T)),
          "cublasLtMatmulDescSetAttribute");
  }

  // Only fp8 matrices have scales of their own. Those of int8 are alpha, which then lies on the
  // GPU.
  bool scales_by_alpha() const { return problem_.scales && problem_.dtype == DType::kInt8; }

  void set_scales(std::span<const void* const> inputs) {
    if (scales_by_alpha()) {
      return set(CUBLASLT_MATMUL_DESC_POINTER_MODE,
                 problem_.scales == Scales::kTensor
                     ? CUBLASLT_POINTER_MODE_DEVICE
                     : CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST);
    }
    set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, inputs.back());
    if (problem_.scales != Scales::kRow) return;
    set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, inputs[inputs.size() - 2]);
    const auto [of_weights, of_data] = kScaleModes.at(static_cast<std::size_t>(problem_.blocks));
    set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, of_weights);
    set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, of_data);
  }

  GemmProblem problem_;
  Operation matmul_;
  Matrix first_;
  Matrix second_;
  Matrix addend_;
  Matrix output_;
};

template <class T>
std::int64_t setting_of(const cublasLtMatmulAlgo_t& algorithm,
                        cublasLtMatmulAlgoConfigAttributes_t attribute) {
  T value = 0;
  std::size_t written = 0;
  check(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, attribute, &value, sizeof value, &written),
        "cublasLtMatmulAlgoConfigGetAttribute");
  return value;
}

// An engine is known by its name alone, so that has every setting which is away from its default.
std::string algorithm_name(const cublasLtMatmulAlgo_t& algorithm) {
  const auto wide = std::bind_front(setting_of<std::int32_t>, algorithm);
  const auto narrow = std::bind_front(setting_of<std::uint16_t>, algorithm);
  std::string name = fmt::format("cublasLt:algo{}_tile{}", wide(CUBLASLT_ALGO_CONFIG_ID),
                                 wide(CUBLASLT_ALGO_CONFIG_TILE_ID));
  const auto add = [&](const char* label, std::int64_t value, std::int64_t by_default = 0) {
    if (value > by_default) name += fmt::format("_{}{}", label, value);
  };
  add("stages", wide(CUBLASLT_ALGO_CONFIG_STAGES_ID));
  add("splits", wide(CUBLASLT_ALGO_CONFIG_SPLITK_NUM), 1);
  add("reduction", wide(CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME));
  add("swizzle", wide(CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING));
  add("option", wide(CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION));
  add("inner", narrow(CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID));
  add("cluster", narrow(CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID));
  return name;
}

// The heuristics see no matrices, so they cannot know that a residual is not the output's buffer.
bool adds_only_in_place(const cublasLtMatmulAlgo_t& algorithm) {
  std::int32_t adds_apart = 1;
  std::size_t written = 0;
  const cublasStatus_t status =
      cublasLtMatmulAlgoCapGetAttribute(&algorithm, CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT,
                                        &adds_apart, sizeof adds_apart, &written);
  return status == CUBLAS_STATUS_SUCCESS && adds_apart == 0;
}

std::int64_t roundings_of(const cublasLtMatmulAlgo_t& algorithm) {
  const std::int64_t scheme =
      setting_of<std::int32_t>(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME);
  if (scheme != CUBLASLT_REDUCTION_SCHEME_INPLACE &&
      scheme != CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE) {
    return 1;
  }
  return std::max<std::int64_t>(
      1, setting_of<std::int32_t>(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM));
}

struct GemmCall {
  std::shared_ptr<const Gemm> gemm;
  GemmProblem::Offsets start;
};

std::vector<GemmCall> calls_of(const GemmProblem& problem, const Binding& binding) {
  std::map<std::int64_t, std::shared_ptr<const Gemm>> by_matrices;
  std::vector<GemmCall> calls;
  for (std::int64_t call = 0; call < problem.calls; ++call) {
    for (std::int64_t done = 0; done < problem.matrices_a_call; done += kMostMatricesACall) {
      const std::int64_t matrices = std::min(kMostMatricesACall, problem.matrices_a_call - done);
      auto& gemm = by_matrices[matrices];
      if (gemm == nullptr) gemm = std::make_shared<const Gemm>(problem, matrices, binding.inputs);
      GemmProblem::Offsets start = problem.start_of(call);
      for (std::size_t i = 0; i < start.size(); ++i) start.at(i) += done * problem.strides.at(i);
      calls.push_back({gemm, start});
    }
  }
  return calls;
}

Candidate candidate_for(const Op& op, const GemmProblem& problem, const Target& target,
                        const std::optional<cublasLtMatmulAlgo_t>& algorithm,
                        std::size_t workspace_bytes) {
  return {.kernels = {algorithm ? algorithm_name(*algorithm) : "cublasLt"},
          .roundings = algorithm ? roundings_of(*algorithm) : 1,
          .inputs = problem.layouts_for(op),
          .outputs = {plain_layout(op.output())},
          .workspace_bytes = static_cast<std::int64_t>(workspace_bytes),
          .bind = [=](const Binding& binding) -> Kernel {
            return [=, calls = calls_of(problem, binding)] {
              for (const auto& [gemm, start] : calls) {
                gemm->launch(target, algorithm ? &*algorithm : nullptr, binding, start,
                             workspace_bytes);
              }
            };
          }};
}

}  // namespace

std::vector<Candidate> gemm_candidates(const Op& op, const GemmProblem& problem,
                                       const Target& target, std::size_t wanted) {
  constexpr std::size_t kMostAlgorithms = 64;
  expect_cublas_support(problem, target.compute_capability, cublasLtGetVersion());
  if (target.cublas == nullptr) return {candidate_for(op, problem, target, {}, kLargestWorkspace)};
  const std::size_t asked =
      problem.has_residual ? kMostAlgorithms : std::min(wanted, kMostAlgorithms);
  // The heuristics follow no pointer, but go by its alignment.
  const std::vector<const void*> any_buffers(op.inputs().size(), target.zeros);
  const Gemm gemm(problem, std::min(kMostMatricesACall, problem.matrices_a_call), any_buffers);
  std::vector<Candidate> candidates;
  for (const auto& result : gemm.algorithms(target.cublas, static_cast<int>(asked))) {
    if (candidates.size() == wanted) break;
    if (problem.has_residual && adds_only_in_place(result.algo)) continue;
    Candidate offer = candidate_for(op, problem, target, result.algo, result.workspaceSize);
    if (std::ranges::count(candidates, offer.engine(), &Candidate::engine) == 0) {
      candidates.push_back(std::move(offer));
    }
  }
  if (candidates.empty()) {
    throw Unsupported("cuBLASLt has no engine for this " + op.name() + " layer");
  }
  return candidates;
}

}  // namespace layer_bench::cuda
