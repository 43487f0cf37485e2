#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "layers/cuda/check.h"
#include "layers/cuda/kernels/pack.cuh"

// All that the kernels need from a real GPU. Tests put another file in this one's place, and so run
// the kernels' own source on the CPU.
namespace layer_bench::cuda {

// The kernels stride over their work, so a grid need not have all the blocks that are asked for.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::int64_t blocks, unsigned threads,
            cudaStream_t stream, const auto&... arguments) {
  constexpr std::int64_t kMostBlocks = 1 << 20;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(std::clamp<std::int64_t>(blocks, 1, kMostBlocks)));
  config.blockDim = dim3(threads);
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "cudaLaunchKernelEx");
}

// The address must be aligned as the pack is.
template <int kCount, class T>
__device__ Pack<T, kCount> load(const T* first) {
  return *reinterpret_cast<const Pack<T, kCount>*>(first);
}

template <class T, int kCount>
__device__ void store(const Pack<T, kCount>& pack, T* first) {
  *reinterpret_cast<Pack<T, kCount>*>(first) = pack;
}

// To global memory, in one instruction. nvcc splits a plain store for sm_90 where another branch
// stores the same lanes singly, or where the pack comes from shared memory.
template <class T, int kCount>
__device__ void store_unsplit(const Pack<T, kCount>& pack, T* first) {
  if constexpr (sizeof pack == sizeof(uint4)) {
    uint4 bits;
    memcpy(&bits, &pack, sizeof bits);
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(first)),
                 "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w)
                 : "memory");
  } else {
    store(pack, first);
  }
}

__device__ inline float reciprocal_root(float value) { return rsqrtf(value); }
__device__ inline double reciprocal_root(double value) { return rsqrt(value); }

// For exponents up to 0. One instruction, within 2 units in the last place; tiny results become 0.
__device__ inline float power_of_two(float exponent) {
  float result = 0;  // NOLINT(misc-const-correctness): the instruction writes it
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(exponent));
  return result;
}
__device__ inline double power_of_two(double exponent) { return exp2(exponent); }

// The value of the thread whose lane differs by that bit. The whole warp must call it.
template <class Real>
__device__ Real from_other_lane(Real value, int lane_bit) {
  return __shfl_xor_sync(~0U, value, lane_bit);
}

// Adds 1 atomically, and gives the value before.
__device__ inline std::uint64_t take_next(std::uint64_t* counter) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1ULL);
}

template <class Real>
__device__ void add_atomically(Real* sum, Real term) {
  atomicAdd(sum, term);
}

// Stores `desired` if the word holds `expected`, and gives what it held.
template <class Word>
__device__ Word compare_and_swap(Word* word, Word expected, Word desired) {
  using Own = std::conditional_t<sizeof(Word) == 8, unsigned long long, Word>;
  return atomicCAS(reinterpret_cast<Own*>(word), Own{expected}, Own{desired});
}

__device__ inline std::uint64_t device_nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ inline std::int64_t device_cycles() { return clock64(); }

}  // namespace layer_bench::cuda
