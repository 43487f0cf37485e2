#include "layers/cpu/kernels/decoder.h"

#include <cstring>
#include <limits>
#include <vector>

#include "layers/cpu/kernels/kernels.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/decoder.cpp"
#include <hwy/foreach_target.h>
// Each of the rest is compiled for every instruction set, and so must come after that one.
#include <hwy/contrib/math/math-inl.h>

#include "layers/cpu/kernels/loops-inl.h"

// Each kernel widens a row into the first-level cache, works there, and narrows it again.
HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

template <class Real>
void transform(Real* values, std::int64_t count, const auto& of_vector) {
  const hn::ScalableTag<Real> tag;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(tag));
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(of_vector(tag, hn::LoadU(tag, values + i)), tag, values + i);
  }
  hn::StoreN(of_vector(tag, hn::LoadN(tag, values + i, count - i)), tag, values + i, count - i);
}

// Highway's is right only up to where the result overflows.
template <class Real>
void exponentiate(Real* values, std::int64_t count) {
  transform(values, count,
            [](auto tag, auto x) { return hn::Exp(tag, hn::Min(x, hn::Set(tag, 80))); });
}

template <class Real>
Real inverse_rms(const Real* values, std::int64_t count, double epsilon) {
  Real squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::int64_t i = 0; i < count; ++i) squares += values[i] * values[i];
  return 1 / std::sqrt((squares / static_cast<Real>(count)) + static_cast<Real>(epsilon));
}

// Calls `work(row, scratch)`, where the scratch has room for `room` values.
template <class T>
void for_each_row(std::int64_t rows, std::int64_t length, std::int64_t room, const auto& work) {
  in_parallel(rows, 2 * rows * length * std::int64_t{sizeof(T)},
              [&](std::int64_t begin, std::int64_t end) {
                thread_local std::vector<RealFor<T>> scratch;
                if (std::ssize(scratch) < room) scratch.resize(room);
                for (std::int64_t row = begin; row < end; ++row) work(row, scratch.data());
              });
}

template <class T, class Real = RealFor<T>>
void rotate(const Rotation& job, const Binding& binding, std::int64_t vector, Real* values) {
  const auto [kind, source, target, first_angle] = job.route_of(vector);
  const std::int64_t pairs = job.depth / 2;
  Real* cosines = values + job.features;
  Real* sines = cosines + pairs;
  convert(static_cast<const T*>(binding.inputs[Rotary::kData]) + source, values, job.features);
  if (job.has_norm && kind < 2) {
    const Real factor = inverse_rms(values, job.features, job.epsilon);
    const Real* scales =
        static_cast<const Real*>(binding.inputs[Rotary::kScales]) + (kind * job.features);
    for (std::int64_t i = 0; i < job.features; ++i) values[i] *= factor * scales[i];
  }
  const auto turn = [&](std::int64_t step, std::int64_t apart) {
    convert(static_cast<const T*>(binding.inputs[Rotary::kCosines]) + first_angle, cosines, pairs);
    convert(static_cast<const T*>(binding.inputs[Rotary::kSines]) + first_angle, sines, pairs);
#pragma omp simd
    for (std::int64_t i = 0; i < pairs; ++i) {
      const Real first = values[i * step];
      const Real second = values[(i * step) + apart];
      values[i * step] = (first * cosines[i]) - (second * sines[i]);
      values[(i * step) + apart] = (second * cosines[i]) + (first * sines[i]);
    }
  };
  if (kind < 2) job.is_interleaved ? turn(2, 1) : turn(1, pairs);
  convert(values, static_cast<T*>(binding.outputs[kind]) + target, job.features);
}

void run_rotation(const Rotation& job, const Binding& binding) {
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    for_each_row<T>(
        job.vectors, job.features, 2 * job.features,
        [&](std::int64_t vector, auto* room) { rotate<T>(job, binding, vector, room); });
  });
}

constexpr std::int64_t kGatedAtOnce = 1024;

template <class T, class Real = RealFor<T>>
void gate(const Gating job, const T* input, T* output, std::int64_t count, Real* gates) {
  Real* factors = gates + kGatedAtOnce;
  Real* powers = factors + kGatedAtOnce;
  convert(input, gates, count);
  convert(input + job.width, factors, count);
  if (job.activation == Gated::Activation::kGelu) {
    for (std::int64_t i = 0; i < count; ++i) gates[i] = gelu_by_erf(gates[i]) * factors[i];
  } else {
    for (std::int64_t i = 0; i < count; ++i) powers[i] = job.exponent_of(job.gate_of(gates[i]));
    exponentiate(powers, count);
    for (std::int64_t i = 0; i < count; ++i) {
      gates[i] = job.gate_of(gates[i]) * job.factor_of(factors[i]) / (1 + powers[i]);
    }
  }
  convert(gates, output, count);
}

void run_gating(const Gating& job, const Binding& binding) {
  const std::int64_t blocks = divide_rounding_up(job.width, kGatedAtOnce);
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    for_each_row<T>(job.rows * blocks, std::min(job.width, kGatedAtOnce), 3 * kGatedAtOnce,
                    [&](std::int64_t block, auto* room) {
                      const std::int64_t row = block / blocks * job.width;
                      const std::int64_t column = block % blocks * kGatedAtOnce;
                      gate(job, static_cast<const T*>(binding.inputs[0]) + (2 * row) + column,
                           static_cast<T*>(binding.outputs[0]) + row + column,
                           std::min(kGatedAtOnce, job.width - column), room);
                    });
  });
}

template <class T, class Real = RealFor<T>>
void add_and_normalize(const ResidualNorm& job, const Binding& binding, std::int64_t row,
                       Real* sums) {
  const std::int64_t length = job.length;
  Real* residuals = sums + length;
  convert(static_cast<const T*>(binding.inputs[0]) + (row * length), sums, length);
  convert(static_cast<const T*>(binding.inputs[1]) + (row * length), residuals, length);
  for (std::int64_t i = 0; i < length; ++i) sums[i] += residuals[i];
  convert(sums, static_cast<T*>(binding.outputs[1]) + (row * length), length);
  const Real factor = inverse_rms(sums, length, job.epsilon);
  const auto* scales = static_cast<const Real*>(binding.inputs[2]);
  for (std::int64_t i = 0; i < length; ++i) sums[i] *= factor * scales[i];
  convert(sums, static_cast<T*>(binding.outputs[0]) + (row * length), length);
}

void run_residual_norm(const ResidualNorm& job, const Binding& binding) {
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    for_each_row<T>(job.rows, 2 * job.length, 2 * job.length, [&](std::int64_t row, auto* room) {
      add_and_normalize<T>(job, binding, row, room);
    });
  });
}

// With a further score that takes its share, but has no place.
template <class Real>
void softmax(Real* scores, std::int64_t count, Real sink) {
  Real largest = sink;
#pragma omp simd reduction(max : largest)
  for (std::int64_t i = 0; i < count; ++i) largest = scores[i] > largest ? scores[i] : largest;
  for (std::int64_t i = 0; i < count; ++i) scores[i] -= largest;
  exponentiate(scores, count);
  Real total = std::exp(sink - largest);
#pragma omp simd reduction(+ : total)
  for (std::int64_t i = 0; i < count; ++i) total += scores[i];
  const Real share = 1 / total;
  for (std::int64_t i = 0; i < count; ++i) scores[i] *= share;
}

template <class T, class Real = RealFor<T>>
void weigh_keys(const AttentionWeights& job, const Binding& binding, std::int64_t row,
                Real* scores) {
  const auto [head, begin, end, mask_start] =
      job.row_at(row, static_cast<const std::int32_t*>(binding.inputs[2]));
  const std::int64_t count = end - begin;
  T* stored = static_cast<T*>(binding.outputs[0]) + (row * job.keys);
  convert(stored + begin, scores, count);
  const auto scale = static_cast<Real>(job.softcap > 0 ? job.scale / job.softcap : job.scale);
  for (std::int64_t i = 0; i < count; ++i) scores[i] *= scale;
  if (job.softcap > 0) {
    transform(scores, count, [cap = static_cast<Real>(job.softcap)](auto tag, auto x) {
      return hn::Mul(hn::Set(tag, cap), hn::Tanh(tag, x));
    });
  }
  if (const auto* mask = static_cast<const T*>(binding.inputs[0])) {
    Real* addends = scores + job.keys;
    if (job.mask_strides[3] == 0) {
      std::fill_n(addends, count, static_cast<Real>(mask[mask_start]));
    } else {
      convert(mask + mask_start + begin, addends, count);
    }
    for (std::int64_t i = 0; i < count; ++i) scores[i] += addends[i];
  }
  const auto* sinks = static_cast<const Real*>(binding.inputs[1]);
  softmax(scores, count, sinks == nullptr ? -std::numeric_limits<Real>::infinity() : sinks[head]);
  std::fill(stored, stored + begin, static_cast<T>(Real{0}));
  convert(scores, stored + begin, count);
  std::fill(stored + end, stored + job.keys, static_cast<T>(Real{0}));
}

void run_attention_weights(const AttentionWeights& job, const Binding& binding) {
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    for_each_row<T>(job.rows, job.keys, 2 * job.keys,
                    [&](std::int64_t row, auto* room) { weigh_keys<T>(job, binding, row, room); });
  });
}

void run_page_gather(const PageGather& job, const Binding& binding) {
  const std::int64_t bytes = job.bytes_of_a_run;
  for_each_in_parallel(job.runs, 2 * job.runs * bytes, [&](std::int64_t run) {
    const std::int64_t source =
        job.source_of_run(run, static_cast<const std::int32_t*>(binding.inputs[1]));
    std::memcpy(static_cast<std::byte*>(binding.outputs[0]) + (run * bytes),
                static_cast<const std::byte*>(binding.inputs[0]) + (source * bytes), bytes);
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuDecoderKernels::launch(const Rotation& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_rotation)(job, binding);
}

void CpuDecoderKernels::launch(const Gating& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_gating)(job, binding);
}

void CpuDecoderKernels::launch(const ResidualNorm& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_residual_norm)(job, binding);
}

void CpuDecoderKernels::launch(const AttentionWeights& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_attention_weights)(job, binding);
}

void CpuDecoderKernels::launch(const PageGather& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_page_gather)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
