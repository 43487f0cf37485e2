#include "layers/cpu/kernels/batch_norm.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/batch_norm.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

// The data is outer × channels × inner. The workspace gets each channel's factor, `repeats` times
// over, and then its offsets likewise, so that few channels still make a long loop.
void run_batch_norm(const AxisLines& lines, std::int64_t repeats, float epsilon,
                    const Binding& binding) {
  const auto input = [&](BatchNorm::Input which) {
    return static_cast<const float*>(binding.inputs[which]);
  };
  const std::int64_t channels = lines.length;
  const std::int64_t width = repeats * channels;
  auto* factors = static_cast<float*>(binding.workspace);
  float* offsets = factors + width;
  for (std::int64_t i = 0; i < channels; ++i) {
    factors[i] = input(BatchNorm::kScale)[i] / std::sqrt(input(BatchNorm::kVariance)[i] + epsilon);
    offsets[i] = input(BatchNorm::kShift)[i] - (input(BatchNorm::kMean)[i] * factors[i]);
  }
  for (std::int64_t start = channels; start < width; start += channels) {
    std::copy_n(factors, channels, factors + start);
    std::copy_n(offsets, channels, offsets + start);
  }
  const float* x = input(BatchNorm::kData);
  auto* y = static_cast<float*>(binding.outputs[0]);
  const std::int64_t elements = lines.outer * channels * lines.inner;
  const std::int64_t bytes = 2 * elements * std::int64_t{sizeof(float)};
  if (lines.inner == 1) {
    return for_each_in_parallel(divide_rounding_up(elements, width), bytes, [=](std::int64_t row) {
      const std::int64_t start = row * width;
      const std::int64_t count = std::min(width, elements - start);
#pragma omp simd
      for (std::int64_t i = 0; i < count; ++i) {
        y[start + i] = (x[start + i] * factors[i]) + offsets[i];
      }
    });
  }
  for_each_in_parallel(lines.outer * channels, bytes, [=, inner = lines.inner](std::int64_t plane) {
    const float factor = factors[plane % channels];
    const float offset = offsets[plane % channels];
#pragma omp simd
    for (std::int64_t i = plane * inner; i < (plane + 1) * inner; ++i) {
      y[i] = (x[i] * factor) + offset;
    }
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

Candidate plan_own_batch_norm(const BatchNorm& op, bool channels_last) {
  constexpr std::int64_t kShortestLoop = 256;
  const Shape& shape = op.input().shape;
  const std::int64_t pixels = product(std::span(shape).subspan(2));
  const AxisLines lines = channels_last ? AxisLines{shape[0] * pixels, shape[1], 1}
                                        : AxisLines{shape[0], shape[1], pixels};
  const std::int64_t repeats = divide_rounding_up(kShortestLoop, shape[1]);
  Candidate candidate = plain_candidate(op, {"layer_bench:batchnorm"});
  candidate.is_own = true;
  candidate.inputs[0] = candidate.outputs[0] = image_layout(op.input(), channels_last);
  candidate.workspace_bytes = 2 * repeats * shape[1] * std::int64_t{sizeof(float)};
  candidate.bind = [=,
                    epsilon = static_cast<float>(op.epsilon())](const Binding& binding) -> Kernel {
    return [=] {
      HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_batch_norm)(lines, repeats, epsilon, binding);
    };
  };
  return candidate;
}

}  // namespace layer_bench::cpu
#endif
