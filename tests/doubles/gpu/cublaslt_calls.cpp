// The cuBLASLt calls that need a GPU: its heuristics, and the product itself.
#include <algorithm>
#include <array>

#include "tests/doubles/gpu/cublaslt_model.h"
#include "tests/doubles/gpu/stream.h"

namespace layer_bench::gpu_double {
namespace {

constexpr std::size_t kWorkspaceBytes = 1000;

// The kernel of tile 0 needs matrices that are aligned to 16 bytes. That of tile 1 takes any.
struct Algorithm {
  std::int32_t tile = 0;
  std::int32_t splits = 1;
  std::int32_t reduction = CUBLASLT_REDUCTION_SCHEME_NONE;
};

constexpr std::array kSettings{
    std::pair(CUBLASLT_ALGO_CONFIG_TILE_ID, &Algorithm::tile),
    std::pair(CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &Algorithm::splits),
    std::pair(CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, &Algorithm::reduction)};

Algorithm algorithm_of(const cublasLtMatmulAlgo_t* stored) {
  Algorithm algorithm;
  for (const auto& [attribute, member] : kSettings) {
    algorithm.*member =
        attribute_of<std::int32_t>(cublasLtMatmulAlgoConfigGetAttribute, stored, attribute);
  }
  return algorithm;
}

// Under that fault, only an algorithm that splits its sums can read C and write D apart.
bool works_out_of_place(const Algorithm& algorithm) {
  return !has_fault("gemm_in_place") || algorithm.splits > 1;
}

Product product_of(cublasLtMatmulDesc_t matmul, const std::array<const void*, 4>& data,
                   const std::array<cublasLtMatrixLayout_t, 4>& layouts) {
  const auto operation = [&](cublasLtMatmulDescAttributes_t attribute) {
    return attribute_of<cublasOperation_t>(cublasLtMatmulDescGetAttribute, matmul, attribute);
  };
  return {matmul,
          {data[0], layouts[0], operation(CUBLASLT_MATMUL_DESC_TRANSA)},
          {data[1], layouts[1], operation(CUBLASLT_MATMUL_DESC_TRANSB)},
          {data[2], layouts[2], CUBLAS_OP_N},
          {data[3], layouts[3], CUBLAS_OP_N}};
}

std::int64_t least_alignment(const Product& product) {
  return std::min(
      {product.a.alignment(), product.b.alignment(), product.c.alignment(), product.d.alignment()});
}

// One algorithm, and for a deep product the same with its sums split, twice. A very deep product
// first gets one that adds its parts in the output's type.
std::vector<Algorithm> offers_for(const Product& product, cublasLtMatmulPreference_t preference) {
  const auto preferred = [&](cublasLtMatmulPreferenceAttributes_t attribute) {
    return attribute_of<std::uint32_t>(cublasLtMatmulPreferenceGetAttribute, preference, attribute);
  };
  if (attribute_of<std::uint64_t>(cublasLtMatmulPreferenceGetAttribute, preference,
                                  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) < kWorkspaceBytes) {
    return {};
  }
  std::int64_t alignment = least_alignment(product);
  for (const auto attribute :
       {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    alignment = std::min<std::int64_t>(alignment, preferred(attribute));
  }
  const std::int32_t tile = alignment < 16 ? 1 : 0;
  std::vector<Algorithm> offers;
  if (product.a.columns >= 8192 && !is_8_bit(product.a.dtype)) {
    offers.push_back({tile, 128, CUBLASLT_REDUCTION_SCHEME_INPLACE});
  }
  offers.push_back({tile});
  if (product.a.columns >= 1024) {
    offers.insert(offers.end(), 2, {tile, 4, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  }
  const std::uint32_t schemes = preferred(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK);
  std::erase_if(offers, [&](const Algorithm& offer) {
    return (static_cast<std::uint32_t>(offer.reduction) & ~schemes) != 0;
  });
  return offers;
}

std::vector<double> numbers_at(const void* address, DType dtype, std::int64_t count) {
  std::vector<double> numbers(count);
  decode(dtype, static_cast<const std::byte*>(address), numbers);
  return numbers;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  static int placeholder = 0;
  *handle = reinterpret_cast<cublasLtHandle_t>(&placeholder);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t /*handle*/) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t /*handle*/,
                                              cublasLtMatmulDesc_t matmul, cublasLtMatrixLayout_t a,
                                              cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                                              cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t* results,
                                              int* found) {
  const Product product = product_of(matmul, {}, {a, b, c, d});
  if (product.support() != CUBLAS_STATUS_SUCCESS) return product.support();
  // As some real versions do.
  if (has_fault("no_bias_for_vectors") && product.has_bias() &&
      std::min(product.d.rows, product.d.columns) == 1) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const std::vector<Algorithm> offers = offers_for(product, preference);
  *found = std::min(wanted, static_cast<int>(offers.size()));
  for (int i = 0; i < *found; ++i) {
    results[i] = {.workspaceSize = kWorkspaceBytes, .state = CUBLAS_STATUS_SUCCESS};
    for (const auto& [attribute, member] : kSettings) {
      cuda::check(cublasLtMatmulAlgoConfigSetAttribute(&results[i].algo, attribute,
                                                       &(offers[i].*member), sizeof(std::int32_t)),
                  "describing an algorithm");
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute,
                                                 void* value, std::size_t bytes,
                                                 std::size_t* written) {
  if (attribute != CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT || bytes != sizeof(std::int32_t)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  *static_cast<std::int32_t*>(value) = works_out_of_place(algorithm_of(algorithm)) ? 1 : 0;
  *written = bytes;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t matmul,
                              const void* alpha, const void* a_data, cublasLtMatrixLayout_t a,
                              const void* b_data, cublasLtMatrixLayout_t b, const void* beta,
                              const void* c_data, cublasLtMatrixLayout_t c, void* d_data,
                              cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* stored,
                              void* workspace, std::size_t workspace_bytes,
                              cudaStream_t /*stream*/) {
  const Product product = product_of(matmul, {a_data, b_data, c_data, d_data}, {a, b, c, d});
  const Algorithm algorithm = algorithm_of(stored);
  if (product.support() != CUBLAS_STATUS_SUCCESS) return product.support();
  if (has_fault("cublaslt_fails")) return CUBLAS_STATUS_EXECUTION_FAILED;
  // Tests without the runtime have their memory from the heap, which aligns it to 16 bytes.
  const std::intptr_t workspace_alignment = is_device_memory(&algorithm) ? 16 : 256;
  if (workspace_bytes < kWorkspaceBytes ||
      reinterpret_cast<std::intptr_t>(workspace) % workspace_alignment != 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if ((algorithm.tile == 0 && least_alignment(product) < 16) ||
      (c_data != nullptr && c_data != d_data && !works_out_of_place(algorithm))) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }

  // What lies on the host is read now, and what lies on the GPU when the kernel runs.
  const cublasLtPointerMode_t mode = product.pointer_mode;
  const bool is_alpha_on_gpu = mode != CUBLASLT_POINTER_MODE_HOST;
  const bool is_beta_on_gpu = mode == CUBLASLT_POINTER_MODE_DEVICE;
  require(!is_alpha_on_gpu || is_device_memory(alpha), "alpha is not on the GPU");
  require(!is_beta_on_gpu || is_device_memory(beta), "beta is not on the GPU");
  const auto factor = [&](const void* address, bool is_on_gpu, std::int64_t count) {
    const auto read = std::bind_front(numbers_at, address, product.scale_type, count);
    using Factor = std::function<std::vector<double>()>;
    return is_on_gpu ? Factor(read) : Factor([now = read()] { return now; });
  };
  const std::int64_t alphas = mode > CUBLASLT_POINTER_MODE_DEVICE ? product.d.rows : 1;
  launch("gemm", 2, 64,
         [=, of_product = factor(alpha, is_alpha_on_gpu, alphas),
          of_addend = factor(beta, is_beta_on_gpu, 1)] {
           static_cast<char*>(workspace)[workspace_bytes - 1] = 0;
           const bool rounds_parts = algorithm.reduction == CUBLASLT_REDUCTION_SCHEME_INPLACE;
           product.compute(of_product(), of_addend().front(), rounds_parts ? algorithm.splits : 1);
         });
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"
}  // namespace layer_bench::gpu_double
