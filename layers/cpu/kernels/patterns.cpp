#include <cstring>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/patterns.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

void run_triangle(const TriangleCopy& job, const Binding& binding) {
  const std::int64_t row_bytes = job.columns * job.element_bytes;
  const auto copy_row = [&](std::int64_t row) {
    const std::int64_t edge = (row % job.rows) + job.diagonal + (job.is_upper ? 0 : 1);
    const std::int64_t left = std::clamp<std::int64_t>(edge, 0, job.columns) * job.element_bytes;
    const std::int64_t kept_from = job.is_upper ? left : 0;
    const std::int64_t kept = job.is_upper ? row_bytes - left : left;
    const auto* input = static_cast<const std::byte*>(binding.inputs[0]) + (row * row_bytes);
    auto* output = static_cast<std::byte*>(binding.outputs[0]) + (row * row_bytes);
    std::memcpy(output + kept_from, input + kept_from, kept);
    std::memset(output + (job.is_upper ? 0 : left), 0, row_bytes - kept);
  };
  for_each_in_parallel(job.elements / job.columns, 2 * job.elements * job.element_bytes, copy_row);
}

void run_sequence(const Sequence& job, const Binding& binding) {
  visit_storage(job.dtype, [&]<class T>(T /*type*/) {
    auto* output = static_cast<T*>(binding.outputs[0]);
    for_each_in_parallel(job.elements, job.elements * std::int64_t{sizeof(T)},
                         [job, output](std::int64_t i) {
                           const double value = job.start + (job.step * static_cast<double>(i));
                           output[i] = static_cast<T>(static_cast<RealFor<T>>(value));
                         });
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const TriangleCopy& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_triangle)(job, binding);
}

void CpuKernels::launch(const Sequence& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_sequence)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
