#include "layers/cuda/kernels/kernels.h"
#include "layers/cuda/kernels/platform.cuh"

namespace layer_bench::cuda {
namespace {

__global__ void block_stream(volatile BlockerFlags* flags, std::uint64_t timeout_nanoseconds) {
  const std::uint64_t start = device_nanoseconds();
  while (flags->released == 0) {
    if (device_nanoseconds() - start > timeout_nanoseconds) {
      flags->timed_out = 1;
      return;
    }
  }
}

__global__ void do_nothing() {}

}  // namespace

void launch_blocker(BlockerFlags* flags, std::uint64_t timeout_nanoseconds, cudaStream_t stream) {
  launch(block_stream, 1, 1, stream, flags, timeout_nanoseconds);
}

void launch_nothing(cudaStream_t stream) { launch(do_nothing, 1, 1, stream); }

}  // namespace layer_bench::cuda
