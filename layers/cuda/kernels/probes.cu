#include "layers/cuda/kernels/platform.cuh"
#include "layers/cuda/kernels/timing.h"

namespace layer_bench::cuda {
namespace {

constexpr int kSweepThreads = 512;

// The write never happens, but the compiler cannot know that, and so keeps the read.
__global__ void read_zeros(uint4* zeros, std::int64_t count) {
  const std::int64_t item = (std::int64_t{blockIdx.x} * kSweepThreads) + threadIdx.x;
  if (item >= count) return;
  const uint4 value = zeros[item];
  if ((value.x | value.y | value.z | value.w) != 0) zeros[item] = {};
}

// The sums are never negative, but the compiler cannot know that, and so keeps the arithmetic.
__global__ void multiply_add(float factor, float* never_written) {
  constexpr int kSteps = 4096;
  auto first = static_cast<float>(threadIdx.x);
  float second = first + 1;
  for (int step = 0; step < kSteps; ++step) {
    first = fmaf(first, factor, factor);
    second = fmaf(second, factor, factor);
  }
  if (first + second < 0) *never_written = first;
}

__global__ void do_nothing() {}

}  // namespace

void launch_read_zeros(void* zeros, std::int64_t bytes, cudaStream_t stream) {
  const std::int64_t count = bytes / std::int64_t{sizeof(uint4)};
  launch(read_zeros, (count / kSweepThreads) + 1, kSweepThreads, stream, static_cast<uint4*>(zeros),
         count);
}

void launch_multiply_adds(int multiprocessors, cudaStream_t stream) {
  constexpr unsigned kThreads = 1024;
  launch(multiply_add, multiprocessors, kThreads, stream, 0.5F, static_cast<float*>(nullptr));
}

void launch_nothing(cudaStream_t stream) { launch(do_nothing, 1, 1, stream); }

}  // namespace layer_bench::cuda
