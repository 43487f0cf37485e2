#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

constexpr int kWarp = 32;

// Combines one value from each of `kTeam` neighbouring threads, and gives all of them the result.
template <int kTeam, class Real, class Combine>
__device__ Real across_team(Real value, const Combine& combine) {
  for (int distance = kTeam / 2; distance > 0; distance /= 2) {
    value = combine(value, from_other_lane(value, distance));
  }
  return value;
}

// A team of threads takes a line: a warp if the line is contiguous or lines are few, and otherwise
// one thread, whose neighbours have the lines beside it. The caches serve the later passes.
template <class T, int kTeam>
__global__ void normalize(const T* input, T* output, Reduction job) {
  using Real = Accumulator<T>;
  for_each_item(job.outer * job.inner * kTeam, [&](std::int64_t item) {
    const std::int64_t line = item / kTeam;
    const std::int64_t start = (line / job.inner * job.length * job.inner) + (line % job.inner);
    const auto for_own_elements = [&](const auto& visit) {
      for (std::int64_t i = item % kTeam; i < job.length; i += kTeam) {
        const std::int64_t offset = start + (i * job.inner);
        visit(offset, static_cast<Real>(input[offset]));
      }
    };
    const auto larger = [](Real a, Real b) { return a > b ? a : b; };
    auto largest = static_cast<Real>(input[start]);
    if (job.is_softmax) {
      for_own_elements([&](std::int64_t, Real value) { largest = larger(largest, value); });
      largest = across_team<kTeam>(largest, larger);
    }
    const auto numerator = [&](Real value) {
      return job.is_softmax ? std::exp(value - largest) : value;
    };
    Real sum = 0;
    for_own_elements([&](std::int64_t, Real value) {
      sum += job.is_softmax ? numerator(value) : value * value;
    });
    sum = across_team<kTeam>(sum, [](Real a, Real b) { return a + b; });
    const Real factor =
        job.is_softmax ? 1 / sum : reciprocal_root(sum + static_cast<Real>(job.epsilon));
    for_own_elements([&](std::int64_t offset, Real value) {
      output[offset] = narrow<T>(numerator(value) * factor);
    });
  });
}

}  // namespace

void CudaKernels::launch(const Reduction& job, const Binding& binding) const {
  constexpr std::int64_t kShortestForAWarp = 16;
  constexpr std::int64_t kLinesToFillAGpu = 1 << 15;
  const bool by_warps = job.length >= kShortestForAWarp &&
                        (job.inner == 1 || job.outer * job.inner < kLinesToFillAGpu);
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    launch_over(job.outer * job.inner * (by_warps ? kWarp : 1),
                by_warps ? normalize<T, kWarp> : normalize<T, 1>, stream_,
                static_cast<const T*>(binding.inputs[0]), static_cast<T*>(binding.outputs[0]), job);
  });
}

}  // namespace layer_bench::cuda
