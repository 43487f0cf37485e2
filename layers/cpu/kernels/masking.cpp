#include <limits>

#include "layers/cpu/kernels/kernels.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/masking.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

template <class T, class Real = RealFor<T>>
void mask_row(const Masking& job, std::int64_t row, const T* masks, T* scores) {
  const auto scale = static_cast<Real>(job.scale);
  const std::int64_t seen = job.is_causal ? std::min(job.keys, (row % job.queries) + 1) : job.keys;
  const auto finish = [&](const auto& mask_at) {
    for (std::int64_t key = 0; key < seen; ++key) {
      scores[key] = static_cast<T>((static_cast<Real>(scores[key]) * scale) + mask_at(key));
    }
  };
  std::fill(scores + seen, scores + job.keys,
            static_cast<T>(-std::numeric_limits<Real>::infinity()));
  if (!job.has_mask) return finish([](std::int64_t /*key*/) { return Real{0}; });
  const T* mask = masks + job.mask_rows.source_of(row);
  finish([mask](std::int64_t key) { return static_cast<Real>(mask[key]); });
}

void run_masking(const Masking& job, const Binding& binding) {
  const std::int64_t rows = job.mask_rows.elements();
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    const auto* masks = static_cast<const T*>(binding.inputs[1]);
    auto* scores = static_cast<T*>(binding.outputs[0]);
    for_each_in_parallel(
        rows, 2 * rows * job.keys * std::int64_t{sizeof(T)},
        [&](std::int64_t row) { mask_row(job, row, masks, scores + (row * job.keys)); });
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Masking& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_masking)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
