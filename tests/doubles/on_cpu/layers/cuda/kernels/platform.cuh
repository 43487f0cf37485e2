#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "layers/cuda/kernels/pack.cuh"
#include "tests/doubles/gpu/stream.h"
#include "tests/doubles/gpu/team.h"

// Takes the place of the file of this name, so that a C++ compiler builds the CUDA kernels and they
// run on the CPU. Blocks run one after another.

#undef __shared__
#define __shared__ static
#undef __grid_constant__
#define __grid_constant__
#undef __launch_bounds__
#define __launch_bounds__(...)

namespace layer_bench::cuda {

inline thread_local uint3 threadIdx;
inline uint3 blockIdx;
inline uint3 blockDim;
inline uint3 gridDim;

inline gpu_double::Barrier* block_barrier = nullptr;
struct NeedsThreads {};

// Fibers share their thread's variables.
inline void wait_at(gpu_double::Barrier& barrier) {
  const uint3 own = threadIdx;
  barrier.arrive_and_wait();
  threadIdx = own;
}

inline void __syncthreads() {
  if (block_barrier == nullptr) throw NeedsThreads();
  wait_at(*block_barrier);
}

// A team is slow to start, so a block gets one only if it turns out to synchronise.
// That needs a kernel to come to no harm from a first thread that starts twice.
void run_block(unsigned threads, const auto& run_thread) {
  try {
    for (unsigned thread = 0; thread < threads; ++thread) run_thread(thread);
  } catch (const NeedsThreads&) {
    gpu_double::Barrier barrier(threads);
    block_barrier = &barrier;
    gpu_double::run_team(threads, run_thread);
    block_barrier = nullptr;
  }
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::int64_t wanted_blocks, unsigned threads,
            cudaStream_t /*stream*/, const auto&... arguments) {
  // Few blocks run, so that small tensors need the kernels' striding.
  const auto blocks = static_cast<unsigned>(std::clamp<std::int64_t>(wanted_blocks, 1, 3));
  gpu_double::launch("own_kernel", static_cast<unsigned>(wanted_blocks), threads, [=] {
    gridDim.x = blocks;
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
      run_block(threads, [&](unsigned thread) {
        threadIdx.x = thread;
        kernel(arguments...);
      });
    }
  });
}

template <class Packed>
void note_access(const Packed* address) {
  gpu_double::require(reinterpret_cast<std::uintptr_t>(address) % alignof(Packed) == 0,
                      "a kernel's access is misaligned");
  if (alignof(Packed) == kVectorBytes) {
    std::atomic_ref(gpu_double::state().bytes_in_vectors)
        .fetch_add(sizeof(Packed), std::memory_order_relaxed);
  }
}

template <int kCount, class T>
Pack<T, kCount> load(const T* first) {
  const auto* pack = reinterpret_cast<const Pack<T, kCount>*>(first);
  note_access(pack);
  return *pack;
}

template <class T, int kCount>
void store(const Pack<T, kCount>& pack, T* first) {
  auto* place = reinterpret_cast<Pack<T, kCount>*>(first);
  note_access(place);
  *place = pack;
}

template <class T, int kCount>
void store_unsplit(const Pack<T, kCount>& pack, T* first) {
  store(pack, first);
}

inline std::uint64_t device_nanoseconds() { return gpu_double::read_timer(); }
inline std::int64_t device_cycles() { return gpu_double::read_cycles(); }

template <class Real>
Real from_other_lane(Real value, int lane_bit) {
  struct Warp {
    gpu_double::Barrier barrier{32};
  };
  static std::array<Warp, 32> warps;
  static std::array<Real, 1024> offered;
  if (block_barrier == nullptr) throw NeedsThreads();
  offered[threadIdx.x] = value;
  wait_at(warps[threadIdx.x / 32].barrier);
  const Real other = offered[threadIdx.x ^ lane_bit];
  wait_at(warps[threadIdx.x / 32].barrier);
  return other;
}

inline std::uint64_t take_next(std::uint64_t* counter) { return std::atomic_ref(*counter)++; }

template <class Real>
void add_atomically(Real* sum, Real term) {
  std::atomic_ref(*sum) += term;
}

template <class Word>
Word compare_and_swap(Word* word, Word expected, Word desired) {
  std::atomic_ref(*word).compare_exchange_strong(expected, desired);
  return expected;
}

template <class Real>
Real power_of_two(Real exponent) {
  return std::exp2(exponent);
}

template <class Real>
Real reciprocal_root(Real value) {
  return 1 / std::sqrt(value);
}

}  // namespace layer_bench::cuda
