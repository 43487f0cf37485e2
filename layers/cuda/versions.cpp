#include "layers/cuda/versions.h"

#include <cublasLt.h>
#include <cudnn.h>
#include <fmt/format.h>

#include "layers/modules.h"

namespace layer_bench::cuda {
namespace {

// cuDNN and cuBLAS write 9.19.1 as 91901.
std::string version_text(std::size_t version) {
  return fmt::format("{}.{}.{}", version / 10000, version % 10000 / 100, version % 100);
}

}  // namespace

Record library_versions() {
  int runtime = CUDART_VERSION;  // which stays if there is no driver to start the runtime
  cudaRuntimeGetVersion(&runtime);
  return {{"cuDNN", version_text(cudnnGetVersion())},
          {"cuBLASLt", version_text(cublasLtGetVersion())},
          {"CUDA", cuda_version_text(runtime)}};
}

std::string cudnn_library() {
  return library_holding(reinterpret_cast<const void*>(&cudnnGetVersion));
}

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace layer_bench::cuda
