// Highway compiles a kernel's file once for each instruction set, and this guard lets the header
// follow it.
#if defined(LAYER_BENCH_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAYER_BENCH_LOOPS_INL_H
#undef LAYER_BENCH_LOOPS_INL_H
#else
#define LAYER_BENCH_LOOPS_INL_H
#endif

#include <hwy/highway.h>
#include <omp.h>

#include "layers/cpu/kernels/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Inlines all that `work` calls, so that code from shared headers gets this instruction set too.
HWY_NOINLINE HWY_FLATTEN void vectorized(const auto& work) { work(); }

template <class From, class To>
void convert(const From* from, To* to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

// GCC would take fp16 one element at a time.
inline void convert(const _Float16* from, float* to, std::int64_t count) {
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(wide));
  const auto* halves = reinterpret_cast<const hwy::float16_t*>(from);
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(hn::PromoteTo(wide, hn::LoadU(narrow, halves + i)), wide, to + i);
  }
  convert<_Float16, float>(from + i, to + i, count - i);
}

inline void convert(const float* from, _Float16* to, std::int64_t count) {
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(wide));
  auto* halves = reinterpret_cast<hwy::float16_t*>(to);
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(wide, from + i)), narrow, halves + i);
  }
  convert<float, _Float16>(from + i, to + i, count - i);
}

// Calls `work(begin, end)` on parts of [0, items), which together touch `bytes` of memory.
void in_parallel(std::int64_t items, std::int64_t bytes, const auto& work) {
  constexpr std::int64_t kBytesWorthAThread = 32 * 1024;  // waking one takes about a microsecond
  const auto run = [&](std::int64_t begin, std::int64_t end) {
    vectorized([&] { work(begin, end); });
  };
  const std::int64_t parts =
      std::min({items, bytes / kBytesWorthAThread, std::int64_t{omp_get_max_threads()}});
  if (parts <= 1) return run(0, items);
  const std::int64_t each = divide_rounding_up(items, parts);
  // The whole team takes part, since a smaller one would make libgomp stop and restart threads.
#pragma omp parallel
  {
    const std::int64_t begin = omp_get_thread_num() * each;
    if (begin < items) run(begin, std::min(items, begin + each));
  }
}

// The same, with `work(item)` for each.
void for_each_in_parallel(std::int64_t items, std::int64_t bytes, const auto& work) {
  in_parallel(items, bytes, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t item = begin; item < end; ++item) work(item);
  });
}

}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
