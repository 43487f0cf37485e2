#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "layers/device.h"

namespace layer_bench::cuda {

// Captures the kernel's launches on its stream in a CUDA graph, and reads them from that.
std::vector<InspectedLaunch> inspect_launches(const Kernel& kernel, cudaStream_t stream,
                                              const GpuDescription& gpu);

}  // namespace layer_bench::cuda
