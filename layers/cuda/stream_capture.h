#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "layers/cuda/owned.h"
#include "layers/device.h"

namespace layer_bench::cuda {

using CapturedGraph = Owned<cudaGraph_t, cudaGraphDestroy>;

// What the kernel would launch on the stream. None of it runs.
CapturedGraph capture(const Kernel& kernel, cudaStream_t stream);

// A kernel that starts all of that with one call.
Kernel as_one_launch(const Kernel& kernel, cudaStream_t stream);

// Captures the kernel's launches on its stream in a CUDA graph, and reads them from that.
std::vector<InspectedLaunch> inspect_launches(const Kernel& kernel, cudaStream_t stream,
                                              const GpuDescription& gpu);

}  // namespace layer_bench::cuda
