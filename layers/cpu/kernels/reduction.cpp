#include <bit>
#include <utility>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/reduction.cpp"
#include <hwy/foreach_target.h>
// Each of the rest is compiled for every instruction set, and so must come after that one.
#include <hwy/contrib/math/math-inl.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kLanes = 64;  // partial results that stay in registers

template <ReduceFunction kFunction, class T>
class Reducer {
 public:
  using Real = RealFor<T>;

  Reducer(const Reduction& job, const Binding& binding)
      : job_(job),
        input_(static_cast<const T*>(binding.inputs[0])),
        output_(static_cast<T*>(binding.outputs[0])),
        count_(job.reduced.elements()),
        run_(job.reduced.sizes[job.reduced.rank - 1]),
        factor_(job.function == ReduceFunction::kMean ? 1 / static_cast<Real>(count_) : 1) {}

  // One output, whose inputs lie in dense runs.
  void reduce_runs(std::int64_t output) const {
    Lanes lanes = fresh_lanes();
    const auto used =
        static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::min(run_, kLanes)));
    const Lanes pivots = pivots_from(output, 0, used);
    for (std::int64_t done = 0; done < count_; done += run_) {
      const T* run = input_ + job_.kept.source_of(output) + job_.reduced.source_of(done);
      for (std::int64_t i = 0; i < run_; i += kLanes) include(run + i, run_ - i, pivots, lanes);
    }
    for (std::int64_t half = used / 2; half > 0; half /= 2) {
      for (std::int64_t i = 0; i < half; ++i) {
        lanes[i] = reduce_step(kFunction, lanes[i], lanes[i + half]);
      }
    }
    output_[output] = finished(lanes[0], pivots[0]);
  }

  // Outputs whose inputs lie side by side.
  void reduce_columns(std::int64_t first, std::int64_t columns) const {
    const std::int64_t step = job_.reduced.strides[job_.reduced.rank - 1];
    Lanes lanes = fresh_lanes();
    const Lanes pivots = pivots_from(first, 1, columns);
    for (std::int64_t done = 0; done < count_; done += run_) {
      const T* run = input_ + job_.kept.source_of(first) + job_.reduced.source_of(done);
      for (std::int64_t i = 0; i < run_; ++i) include(run + (i * step), columns, pivots, lanes);
    }
    for (std::int64_t i = 0; i < columns; ++i) {
      output_[first + i] = finished(lanes[i], pivots[i]);
    }
  }

 private:
  using Lanes = std::array<Real, kLanes>;

  static Lanes fresh_lanes() {
    Lanes lanes;
    lanes.fill(reduce_identity<Real>(kFunction));
    return lanes;
  }

  // A pass before this one has left the largest inputs in the output.
  Lanes pivots_from(std::int64_t first, std::int64_t step, std::int64_t count) const {
    Lanes pivots{};
    for (std::int64_t i = 0; kFunction == ReduceFunction::kLogSumExp && i < count; ++i) {
      pivots[i] = static_cast<Real>(output_[first + (i * step)]);
    }
    return pivots;
  }

  static void include(const T* values, std::int64_t most, const Lanes& pivots, Lanes& lanes) {
    const std::int64_t count = std::min(most, kLanes);
    if constexpr (kFunction == ReduceFunction::kLogSumExp && std::is_same_v<Real, float>) {
      Lanes terms{};
      for (std::int64_t i = 0; i < count; ++i) {
        const auto value = static_cast<Real>(values[i]);
        terms[i] = value == pivots[i] ? 0 : value - pivots[i];
      }
      const hn::ScalableTag<Real> tag;
      for (std::size_t i = 0; std::cmp_less(i, count); i += hn::Lanes(tag)) {
        hn::StoreU(hn::Exp(tag, hn::LoadU(tag, &terms[i])), tag, &terms[i]);
      }
      for (std::int64_t i = 0; i < count; ++i) lanes[i] += terms[i];
    } else {
#pragma omp simd
      for (std::int64_t i = 0; i < count; ++i) {
        const Real term = reduce_term(kFunction, static_cast<Real>(values[i]), pivots[i]);
        lanes[i] = reduce_step(kFunction, lanes[i], term);
      }
    }
  }

  T finished(Real total, Real pivot) const {
    return static_cast<T>(reduce_finish(job_.function, total * factor_, pivot));
  }

  const Reduction& job_;
  const T* input_;
  T* output_;
  std::int64_t count_;
  std::int64_t run_;
  Real factor_;
};

template <ReduceFunction kFunction, class T>
void reduce(const Reduction& job, const Binding& binding) {
  const Reducer<kFunction, T> reducer(job, binding);
  const int last = job.kept.rank - 1;
  const bool has_runs =
      job.reduced.strides[job.reduced.rank - 1] == 1 && job.reduced.elements() > 1;
  const std::int64_t width = !has_runs && job.kept.strides[last] == 1 ? job.kept.sizes[last] : 1;
  const std::int64_t across = divide_rounding_up(width, kLanes);
  const std::int64_t bytes = job.kept.elements() * job.reduced.elements() * std::int64_t{sizeof(T)};
  const auto reduce_item = [&](std::int64_t item) {
    if (has_runs) return reducer.reduce_runs(item);
    const std::int64_t column = item % across * kLanes;
    reducer.reduce_columns((item / across * width) + column, std::min(kLanes, width - column));
  };
  for_each_in_parallel(job.kept.elements() / width * across, bytes, reduce_item);
}

void run_reduction(const Reduction& job, const Binding& binding) {
  using enum ReduceFunction;
  const ReduceFunction function = job.function;
  visit_storage(job.dtype, [&]<class T>(T /*type*/) {
    if (function == kMin) return reduce<kMin, T>(job, binding);
    if (function == kMax) return reduce<kMax, T>(job, binding);
    if constexpr (sizeof(T) > 1) {
      if (function == kProduct) return reduce<kProduct, T>(job, binding);
      if (function == kL1) return reduce<kL1, T>(job, binding);
      if constexpr (!std::is_integral_v<T>) {
        if (function == kL2 || function == kSumSquare) return reduce<kL2, T>(job, binding);
        if (function == kLogSumExp) {
          reduce<kMax, T>({job.dtype, kMax, job.kept, job.reduced}, binding);
          return reduce<kLogSumExp, T>(job, binding);
        }
      }
      reduce<kSum, T>(job, binding);
    }
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Reduction& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_reduction)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
