#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace layer_bench::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a library would take the error for one of its own later on
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
}

}  // namespace layer_bench::cuda
