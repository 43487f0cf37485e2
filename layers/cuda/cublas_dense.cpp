#include "layers/cuda/cublas_dense.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "layers/cuda/cublas_check.h"
#include "layers/cuda/owned.h"

namespace layer_bench::cuda {
namespace {

constexpr std::uint64_t kLargestWorkspace = std::uint64_t{32} << 20U;  // NVIDIA's advice for Hopper

using Matmul = Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy>;
using Matrix = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
using Preference = Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy>;

cudaDataType_t data_type_of(DType dtype) {
  switch (dtype) {
    case DType::kFp16:
      return CUDA_R_16F;
    case DType::kBf16:
      return CUDA_R_16BF;
    case DType::kFp64:
      return CUDA_R_64F;
    case DType::kInt8:
    case DType::kFp8:
      throw Unsupported("8-bit dense layers are cuDNN's");
    case DType::kFp32:
    case DType::kTf32:
      break;
  }
  return CUDA_R_32F;
}

cublasComputeType_t compute_type_of(DType dtype) {
  if (dtype == DType::kFp64) return CUBLAS_COMPUTE_64F;
  return dtype == DType::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

Matrix column_major(DType dtype, std::int64_t rows, std::int64_t columns) {
  return own<Matrix>([&](auto* matrix) {
    check(cublasLtMatrixLayoutCreate(matrix, data_type_of(dtype), rows, columns, rows),
          "cublasLtMatrixLayoutCreate");
  });
}

// cuBLASLt is column-major, so it sees each row-major matrix transposed. It is therefore asked for
// the transposed output, whose rows are the channels, as its bias expects.
class Gemm {
 public:
  explicit Gemm(const Dense& dense)
      : weights_(column_major(dense.dtype(), dense.in_channels(), dense.channels())),
        input_(column_major(dense.dtype(), dense.in_channels(), dense.rows())),
        output_(column_major(dense.dtype(), dense.channels(), dense.rows())),
        is_double_(dense.dtype() == DType::kFp64) {
    matmul_ = own<Matmul>([&](auto* matmul) {
      check(cublasLtMatmulDescCreate(matmul, compute_type_of(dense.dtype()),
                                     data_type_of(accumulator_of(dense.dtype()))),
            "cublasLtMatmulDescCreate");
    });
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    if (dense.has_bias()) set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
  }

  template <class T>
  void set(cublasLtMatmulDescAttributes_t attribute, const T& value) {
    check(cublasLtMatmulDescSetAttribute(matmul_.get(), attribute, static_cast<const void*>(&value),
                                         sizeof(T)),
          "cublasLtMatmulDescSetAttribute");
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
    // The other schemes would add partial sums in fp16 or bf16.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    std::vector<cublasLtMatmulHeuristicResult_t> results(wanted);
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle, matmul_.get(), weights_.get(), input_.get(),
                                         output_.get(), output_.get(), preference.get(), wanted,
                                         results.data(), &found),
          "cublasLtMatmulAlgoGetHeuristic");
    results.resize(found);
    std::erase_if(results,
                  [](const auto& result) { return result.state != CUBLAS_STATUS_SUCCESS; });
    return results;
  }

  void launch(const Target& target, const cublasLtMatmulAlgo_t* algorithm, const Binding& binding,
              std::size_t workspace_bytes) const {
    const auto multiply = [&]<class Scale>(const Scale one) {
      const Scale zero = 0;
      void* output = binding.outputs[0];
      check(cublasLtMatmul(target.cublas, matmul_.get(), &one, binding.inputs[1], weights_.get(),
                           binding.inputs[0], input_.get(), &zero, output, output_.get(), output,
                           output_.get(), algorithm, binding.workspace, workspace_bytes,
                           target.stream),
            "cublasLtMatmul");
    };
    is_double_ ? multiply(1.0) : multiply(1.0F);
  }

 private:
  Matmul matmul_;
  Matrix weights_;
  Matrix input_;
  Matrix output_;
  bool is_double_;
};

// Both attributes are 32 bits wide.
std::string algorithm_name(const cublasLtMatmulAlgo_t& algorithm) {
  const auto read = [&](cublasLtMatmulAlgoConfigAttributes_t attribute) {
    std::int32_t value = 0;
    std::size_t written = 0;
    check(
        cublasLtMatmulAlgoConfigGetAttribute(&algorithm, attribute, &value, sizeof value, &written),
        "cublasLtMatmulAlgoConfigGetAttribute");
    return value;
  };
  return fmt::format("cublasLt:algo{}_tile{}", read(CUBLASLT_ALGO_CONFIG_ID),
                     read(CUBLASLT_ALGO_CONFIG_TILE_ID));
}

Candidate candidate_for(const Dense& dense, const Target& target,
                        const std::optional<cublasLtMatmulAlgo_t>& algorithm,
                        std::size_t workspace_bytes) {
  Candidate candidate{.kernels = {algorithm ? algorithm_name(*algorithm) : "cublasLt"},
                      .outputs = {plain_layout(dense.output())},
                      .workspace_bytes = static_cast<std::int64_t>(workspace_bytes)};
  for (const Operand& input : dense.inputs()) candidate.inputs.push_back(plain_layout(input));
  candidate.bind = [=](const Binding& binding) -> Kernel {
    const auto gemm = std::make_shared<Gemm>(dense);
    if (dense.has_bias()) gemm->set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, binding.inputs.at(2));
    return
        [=] { gemm->launch(target, algorithm ? &*algorithm : nullptr, binding, workspace_bytes); };
  };
  return candidate;
}

}  // namespace

std::vector<Candidate> dense_candidates(const Dense& dense, const Target& target,
                                        std::size_t wanted) {
  constexpr std::size_t kMostAlgorithms = 64;
  if (target.cublas == nullptr) return {candidate_for(dense, target, {}, kLargestWorkspace)};
  std::vector<Candidate> candidates;
  for (const auto& result :
       Gemm(dense).algorithms(target.cublas, static_cast<int>(std::min(wanted, kMostAlgorithms)))) {
    candidates.push_back(candidate_for(dense, target, result.algo, result.workspaceSize));
  }
  if (candidates.empty()) throw Unsupported("cuBLASLt has no algorithm for this dense layer");
  return candidates;
}

}  // namespace layer_bench::cuda
