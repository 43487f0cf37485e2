#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/scan.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kColumns = 256;  // that are scanned together

// Of `columns` lines that lie side by side. A template argument of 1 keeps the total in a register.
template <std::int64_t kMost, class T, class Real = RealFor<T>>
void scan_columns(const Scan& job, const T* input, T* output, std::int64_t columns) {
  const std::int64_t step = job.is_reversed ? -job.lines.inner : job.lines.inner;
  std::int64_t offset = job.is_reversed ? (job.lines.length - 1) * job.lines.inner : 0;
  const bool is_sum = job.function == ReduceFunction::kSum;
  const bool is_exclusive = job.is_exclusive;
  std::array<Real, kMost> totals;
  totals.fill(reduce_identity<Real>(job.function));
  for (std::int64_t left = job.lines.length; left > 0; --left, offset += step) {
    for (std::int64_t i = 0; i < std::min(kMost, columns); ++i) {
      const Real before = totals[i];
      const auto value = static_cast<Real>(input[offset + i]);
      totals[i] = is_sum ? before + value : before * value;
      output[offset + i] = static_cast<T>(is_exclusive ? before : totals[i]);
    }
  }
}

void run_scan(const Scan& job, const Binding& binding) {
  const auto [outer, length, inner] = job.lines;
  const std::int64_t across = divide_rounding_up(inner, kColumns);
  visit_storage(job.dtype, [&]<class T>(T /*type*/) {
    if constexpr (sizeof(T) > 1) {
      const auto scan = [&](std::int64_t item) {
        const std::int64_t column = item % across * kColumns;
        const std::int64_t start = (item / across * length * inner) + column;
        const T* input = static_cast<const T*>(binding.inputs[0]) + start;
        T* output = static_cast<T*>(binding.outputs[0]) + start;
        if (inner == 1) return scan_columns<1>(job, input, output, 1);
        scan_columns<kColumns>(job, input, output, inner - column);
      };
      for_each_in_parallel(outer * across, 2 * outer * length * inner * std::int64_t{sizeof(T)},
                           scan);
    }
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Scan& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_scan)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
