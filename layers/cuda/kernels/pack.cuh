#pragma once

namespace layer_bench::cuda {

constexpr int kVectorBytes = 16;  // the widest load or store of one thread

// Elements that move together, in accesses of up to 16 bytes.
template <class T, int kCount>
struct alignas(sizeof(T) * kCount < kVectorBytes ? sizeof(T) * kCount : kVectorBytes) Pack {
  T lanes[kCount];
};

template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

}  // namespace layer_bench::cuda
