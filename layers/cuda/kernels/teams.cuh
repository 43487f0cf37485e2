#pragma once

#include "layers/cuda/kernels/common.cuh"

// How threads combine their values.
namespace layer_bench::cuda {

constexpr int kWarp = 32;
constexpr int kMostWarps = 32;

// Combines the values of the lanes that differ only in the bits from `lowest` up to `end`.
template <class Real>
__device__ Real across_lanes(Real value, int lowest, int end, const auto& combine) {
  for (int bit = lowest; bit < end; bit *= 2) value = combine(value, from_other_lane(value, bit));
  return value;
}

// Combines the values of the block's threads whose numbers differ by multiples of `kLines`.
template <int kLines, class Real>
__device__ Real across_block(Real value, const auto& combine) {
  __shared__ Real of_warps[kMostWarps][kLines];
  const unsigned column = threadIdx.x % kLines;
  __syncthreads();
  value = across_lanes(value, kLines, kWarp, combine);
  if (threadIdx.x % kWarp < kLines) of_warps[threadIdx.x / kWarp][column] = value;
  __syncthreads();
  value = of_warps[0][column];
  for (unsigned warp = 1; warp < blockDim.x / kWarp; ++warp) {
    value = combine(value, of_warps[warp][column]);
  }
  return value;
}

}  // namespace layer_bench::cuda
