#pragma once

#include <cublasLt.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <string>

#include "layers/device.h"

static_assert(CUDNN_VERSION >= 90800, "planning for a described GPU needs cuDNN 9.8");

namespace layer_bench::cuda {

// The GPU to plan for. A real one has handles, which must outlive its kernels. A described one has
// only `cudnn_description`, and its candidates cannot be launched.
struct Target {
  int compute_capability = 0;
  std::string cudnn_description;  // cuDNN's device properties, as JSON
  cudaStream_t stream = nullptr;
  cudnnHandle_t cudnn = nullptr;
  cublasLtHandle_t cublas = nullptr;
  const void* zeros = nullptr;  // on the GPU, for a factor that cuBLASLt reads there
};

// Why cuDNN cannot compile engines, if it was built for another CUDA than this; else empty.
std::string cudnn_mismatch();

Target described_target(const DeviceDescription& device);

// The libraries that are really loaded. These need no GPU.
Record library_versions();
std::string cudnn_library();

// "13.0", from CUDA's 13000.
std::string cuda_version_text(int version);

}  // namespace layer_bench::cuda
