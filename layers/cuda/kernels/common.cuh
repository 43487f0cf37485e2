#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "layers/cuda/kernels/kernels.h"
#include "layers/cuda/kernels/platform.cuh"
#include "layers/kernels/portable.h"

namespace layer_bench::cuda {

constexpr int kBlockThreads = 256;

// Launches enough threads for `items`, which the kernel visits with `for_each_item`.
void launch_over(std::int64_t items, auto kernel, cudaStream_t stream, const auto&... arguments) {
  launch(kernel, divide_rounding_up(items, kBlockThreads), kBlockThreads, stream, arguments...);
}

template <class Visit>
__device__ void for_each_item(std::int64_t items, const Visit& visit) {
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t item = (std::int64_t{blockIdx.x} * blockDim.x) + threadIdx.x; item < items;
       item += threads) {
    visit(item);
  }
}

template <class T>
using Accumulator =
    std::conditional_t<std::is_same_v<T, double> || (std::is_integral_v<T> && sizeof(T) > 1),
                       double, float>;

// Rounds to nearest. The 8-bit types saturate.
template <class T>
__device__ T narrow(Accumulator<T> value) {
  if constexpr (std::is_same_v<T, std::int8_t>) {
    return static_cast<T>(rintf(fminf(fmaxf(value, -128.0F), 127.0F)));
  } else {
    return static_cast<T>(value);
  }
}

// Calls `visitor` with a value of the type that stores the dtype on a GPU. The first is for ops
// that have no 8-bit form, and the last for those that take indices too.
void visit_wide_type(DType dtype, const auto& visitor) {
  if (dtype == DType::kFp16) return visitor(__half{});
  if (dtype == DType::kBf16) return visitor(__nv_bfloat16{});
  if (dtype == DType::kFp64) return visitor(double{});
  visitor(float{});
}

void visit_element_type(DType dtype, const auto& visitor) {
  if (dtype == DType::kInt8) return visitor(std::int8_t{});
  if (dtype == DType::kFp8) return visitor(__nv_fp8_e4m3{});
  visit_wide_type(dtype, visitor);
}

void visit_any_type(DType dtype, const auto& visitor) {
  if (dtype == DType::kInt32) return visitor(std::int32_t{});
  if (dtype == DType::kInt64) return visitor(std::int64_t{});
  visit_element_type(dtype, visitor);
}

}  // namespace layer_bench::cuda
