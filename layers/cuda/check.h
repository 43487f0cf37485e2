#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "support/errors.h"

namespace layer_bench::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a library would take the error for one of its own later on
  const std::string message = std::string(call) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw Unsupported(message);
  throw std::runtime_error(message);
}

}  // namespace layer_bench::cuda
