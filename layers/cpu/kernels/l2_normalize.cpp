#include <cmath>
#include <type_traits>

#include "layers/cpu/kernels/kernels.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/l2_normalize.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

// L2 normalisation. Softmax is oneDNN's.
HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kMostAtOnce = 256;  // columns, or fp16 values of a row

// GCC does not take fp16 in vectors, so `work` gets a wider copy.
template <class T>
void with_values(const T* input, std::int64_t count, const auto& work) {
  if constexpr (std::is_same_v<T, _Float16>) {
    alignas(64) std::array<float, kMostAtOnce> widened;
    convert(input, widened.data(), count);
    work(widened.data());
  } else {
    work(input);
  }
}

template <class T, class Real = RealFor<T>>
void scale_values(const T* input, T* output, std::int64_t count, const auto& factor_at) {
  if constexpr (std::is_same_v<T, _Float16>) {
    with_values(input, count, [&](float* values) {
      for (std::int64_t i = 0; i < count; ++i) values[i] *= factor_at(i);
      convert(values, output, count);
    });
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      output[i] = static_cast<T>(static_cast<Real>(input[i]) * factor_at(i));
    }
  }
}

template <class T, class Real = RealFor<T>>
void normalize_row(const AxisNorm& job, const T* input, T* output) {
  const std::int64_t step = std::is_same_v<T, _Float16> ? kMostAtOnce : job.length;
  Real sum = 0;
  for (std::int64_t start = 0; start < job.length; start += step) {
    const std::int64_t count = std::min(step, job.length - start);
    with_values(input + start, count, [&](const auto* values) {
      Real part = 0;
#pragma omp simd reduction(+ : part)
      for (std::int64_t i = 0; i < count; ++i) {
        part += static_cast<Real>(values[i]) * static_cast<Real>(values[i]);
      }
      sum += part;
    });
  }
  const Real factor = 1 / std::sqrt(sum + static_cast<Real>(job.epsilon));
  for (std::int64_t start = 0; start < job.length; start += step) {
    scale_values(input + start, output + start, std::min(step, job.length - start),
                 [=](std::int64_t /*i*/) { return factor; });
  }
}

// Lines that lie side by side share vectors.
template <class T, class Real = RealFor<T>>
void normalize_columns(const AxisNorm& job, const T* input, T* output, std::int64_t count) {
  std::array<Real, kMostAtOnce> sums{};
  for (std::int64_t start = 0; start < job.length * job.inner; start += job.inner) {
    with_values(input + start, count, [&](const auto* values) {
      for (std::int64_t i = 0; i < count; ++i) {
        sums[i] += static_cast<Real>(values[i]) * static_cast<Real>(values[i]);
      }
    });
  }
  for (Real& sum : sums) sum = 1 / std::sqrt(sum + static_cast<Real>(job.epsilon));
  for (std::int64_t start = 0; start < job.length * job.inner; start += job.inner) {
    scale_values(input + start, output + start, count, [&](std::int64_t i) { return sums[i]; });
  }
}

void run_l2_norm(const AxisNorm& job, const Binding& binding) {
  const std::int64_t across = divide_rounding_up(job.inner, kMostAtOnce);
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    const auto normalize = [&](std::int64_t item) {
      const std::int64_t column = item % across * kMostAtOnce;
      const std::int64_t start = (item / across * job.length * job.inner) + column;
      const T* input = static_cast<const T*>(binding.inputs[0]) + start;
      T* output = static_cast<T*>(binding.outputs[0]) + start;
      if (job.inner == 1) return normalize_row(job, input, output);
      normalize_columns(job, input, output, std::min(kMostAtOnce, job.inner - column));
    };
    const std::int64_t bytes = 2 * job.outer * job.length * job.inner * std::int64_t{sizeof(T)};
    for_each_in_parallel(job.outer * across, bytes, normalize);
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const AxisNorm& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_l2_norm)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
