#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "layers/kernels/jobs.h"

namespace layer_bench::cpu {

// Each of these compiles all that `work` calls for one instruction set.
#ifdef __x86_64__
[[gnu::flatten,
  gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c")]] void with_avx512(const auto& work) {
  work();
}
[[gnu::flatten, gnu::target("avx2,fma,f16c")]] void with_avx2(const auto& work) { work(); }
#endif

void with_widest_vectors(const auto& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw")) return with_avx512(work);
  if (__builtin_cpu_supports("avx2")) return with_avx2(work);
#endif
  work();
}

// Calls `work(begin, end)` on parts of [0, items), which together touch `bytes` of memory.
void in_parallel(std::int64_t items, std::int64_t bytes, const auto& work) {
  constexpr std::int64_t kBytesWorthAThread = 32 * 1024;  // waking one takes about a microsecond
  const std::int64_t parts =
      std::min({items, bytes / kBytesWorthAThread, std::int64_t{omp_get_max_threads()}});
  if (parts <= 1) return work(std::int64_t{0}, items);
  const std::int64_t each = divide_rounding_up(items, parts);
  // The whole team takes part, since a smaller one would make libgomp stop and restart threads.
#pragma omp parallel
  {
    const std::int64_t begin = omp_get_thread_num() * each;
    if (begin < items) work(begin, std::min(items, begin + each));
  }
}

// Elements [begin, end) of the gather's output go to the start of `output`.
template <class T>
void gather_range(const Gather& job, const T* input, std::int64_t begin, std::int64_t end,
                  T* output) {
  const int last = job.rank - 1;
  std::array<std::int64_t, kMaxRank> index{};
  const T* source = input + job.offset;
  std::int64_t rest = begin;
  for (int axis = last; axis >= 0; --axis) {
    index[axis] = rest % job.sizes[axis];
    rest /= job.sizes[axis];
    if (axis < last) source += index[axis] * job.strides[axis];
  }
  const std::int64_t step = job.strides[last];
  for (std::int64_t left = end - begin, first = index[last]; left > 0; first = 0) {
    const std::int64_t count = std::min(left, job.sizes[last] - first);
    if (step == 1) {
      for (std::int64_t i = 0; i < count; ++i) output[i] = source[first + i];
    } else if (step == 0) {
      std::fill_n(output, count, *source);
    } else {
      for (std::int64_t i = 0; i < count; ++i) output[i] = source[(first + i) * step];
    }
    output += count;
    left -= count;
    int axis = last - 1;
    for (; axis >= 0 && ++index[axis] == job.sizes[axis]; --axis) {
      source -= (job.sizes[axis] - 1) * job.strides[axis];
      index[axis] = 0;
    }
    if (axis >= 0) source += job.strides[axis];
  }
}

}  // namespace layer_bench::cpu
