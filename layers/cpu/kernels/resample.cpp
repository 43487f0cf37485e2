#include <cstring>
#include <vector>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/resample.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

// Works a row at a time: the last axis, at one place on all the others.
HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

const Stretch& last_axis(const Resample& job) { return job.axes[job.rank - 1]; }

// Calls `visit(axis, output, stride)` for each axis but the last, with the input's stride.
void for_each_outer_axis(const Resample& job, std::int64_t row, const auto& visit) {
  std::int64_t stride = last_axis(job).input;
  for (int i = job.rank - 2; i >= 0; --i) {
    const Stretch& axis = job.axes[i];
    const std::int64_t outer = quotient(row, axis.output);
    visit(axis, row - (outer * axis.output), stride);
    row = outer;
    stride *= axis.input;
  }
}

template <class Word>
void copy_rows(const Resample& job, const Word* input, Word* output, std::int64_t begin,
               std::int64_t end) {
  const Stretch& last = last_axis(job);
  Word fill;
  std::memcpy(&fill, job.fill, sizeof fill);
  std::vector<std::int64_t> sources(last.is_identity() ? 0 : last.output);
  for (std::int64_t i = 0; i < std::ssize(sources); ++i) {
    sources[i] = source_of(last, job.border, i);
  }
  // Between these a shifted row is one block.
  const auto edge = [&](std::int64_t place) {
    return last.is_shift() ? std::clamp<std::int64_t>(place - last.start, 0, last.output) : 0;
  };
  const std::int64_t left = edge(0);
  const std::int64_t right = edge(last.input);

  for (std::int64_t row = begin; row < end; ++row) {
    std::int64_t offset = 0;
    bool is_inside = true;
    for_each_outer_axis(job, row,
                        [&](const Stretch& axis, std::int64_t place, std::int64_t stride) {
                          const std::int64_t source = source_of(axis, job.border, place);
                          is_inside &= source >= 0;
                          offset += source * stride;
                        });
    Word* target = output + (row * last.output);
    if (!is_inside) {
      std::fill_n(target, last.output, fill);
      continue;
    }
    const auto take = [&](std::int64_t i) {
      return sources[i] < 0 ? fill : input[offset + sources[i]];
    };
    for (std::int64_t i = 0; i < left; ++i) target[i] = take(i);
    for (std::int64_t i = left; i < right; ++i) target[i] = input[offset + last.start + i];
    for (std::int64_t i = right; i < last.output; ++i) target[i] = take(i);
  }
}

// The rows of the input that lie around one of the output.
template <class Real>
struct Rows {
  Rows(const Resample& job, std::int64_t row) {
    for_each_outer_axis(job, row,
                        [&](const Stretch& axis, std::int64_t place, std::int64_t stride) {
                          const auto [below, above, share] = neighbours_of<Real>(axis, place);
                          for (int i = 0; i < count && above != below; ++i) {
                            offsets[count + i] = offsets[i] + (above * stride);
                            weights[count + i] = weights[i] * share;
                            weights[i] *= 1 - share;
                          }
                          for (int i = 0; i < count; ++i) offsets[i] += below * stride;
                          if (above != below) count *= 2;
                        });
  }

  int count = 1;
  std::array<std::int64_t, 8> offsets{0};  // at most three axes are spatial
  std::array<Real, 8> weights{1};
};

template <class T, class Real = RealFor<T>>
void blend_rows(const Resample& job, const T* input, T* output, std::int64_t begin,
                std::int64_t end) {
  const Stretch& last = last_axis(job);
  std::vector<Neighbours<Real>> columns(last.is_identity() ? 0 : last.output);
  for (std::int64_t i = 0; i < std::ssize(columns); ++i) columns[i] = neighbours_of<Real>(last, i);
  std::vector<Real> line(last.input);
  for (std::int64_t row = begin; row < end; ++row) {
    const Rows<Real> rows(job, row);
    for (int i = 0; i < rows.count; ++i) {
      const T* source = input + rows.offsets[i];
      const Real weight = rows.weights[i];
#pragma omp simd
      for (std::int64_t x = 0; x < last.input; ++x) {
        line[x] = (i == 0 ? 0 : line[x]) + (weight * static_cast<Real>(source[x]));
      }
    }
    T* target = output + (row * last.output);
    if (columns.empty()) {
      std::ranges::transform(line, target, [](Real x) { return static_cast<T>(x); });
    }
    for (const auto& [below, above, share] : columns) {
      *target++ = static_cast<T>(line[below] + (share * (line[above] - line[below])));
    }
  }
}

void run_resample(const Resample& job, const Binding& binding) {
  const auto run = [&]<class T>(T /*type*/, const auto& do_rows) {
    in_parallel(job.elements() / last_axis(job).output, 2 * job.elements() * job.element_bytes,
                [&](std::int64_t begin, std::int64_t end) {
                  do_rows(job, static_cast<const T*>(binding.inputs[0]),
                          static_cast<T*>(binding.outputs[0]), begin, end);
                });
  };
  if (job.is_linear) {
    visit_real_storage(job.dtype,
                       [&](auto type) { run(type, [](auto&&... all) { blend_rows(all...); }); });
  } else {
    visit_word(job.element_bytes,
               [&](auto type) { run(type, [](auto&&... all) { copy_rows(all...); }); });
  }
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Resample& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_resample)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
