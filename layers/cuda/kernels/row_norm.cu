#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

// A block takes a row at a time, in packs of `kCount`. The caches serve its later passes.
template <class T, int kCount>
__global__ void normalize_rows(const T* __restrict__ input, T* __restrict__ output,
                               RowNormalization job) {
  using Real = Accumulator<T>;
  const auto* scale = static_cast<const Real*>(job.scale);
  const auto* shift = static_cast<const Real*>(job.shift);
  const std::int64_t first = std::int64_t{threadIdx.x} * kCount;
  const std::int64_t step = std::int64_t{blockDim.x} * kCount;
  for (std::int64_t row = blockIdx.x; row < job.rows; row += gridDim.x) {
    const T* from = input + (row * job.length);
    const auto mean_of = [&](const auto& term) {
      Real sum = 0;
      for (std::int64_t i = first; i < job.length; i += step) {
        const Pack<T, kCount> pack = load<kCount>(from + i);
        for (const T lane : pack.lanes) sum += term(static_cast<Real>(lane));
      }
      return across_block<1>(sum, [](Real a, Real b) { return a + b; }) /
             static_cast<Real>(job.length);
    };
    const Real centre = job.subtracts_mean ? mean_of([](Real x) { return x; }) : 0;
    const Real mean_square = mean_of([&](Real x) { return (x - centre) * (x - centre); });
    const Real factor = reciprocal_root(mean_square + static_cast<Real>(job.epsilon));
    for (std::int64_t i = first; i < job.length; i += step) {
      Pack<T, kCount> pack = load<kCount>(from + i);
      const Pack<Real, kCount> scales = load<kCount>(scale + i);
      const Pack<Real, kCount> shifts =
          shift == nullptr ? Pack<Real, kCount>{} : load<kCount>(shift + i);
#pragma unroll
      for (int lane = 0; lane < kCount; ++lane) {
        const Real normal = (static_cast<Real>(pack.lanes[lane]) - centre) * factor;
        pack.lanes[lane] = narrow<T>((normal * scales.lanes[lane]) + shifts.lanes[lane]);
      }
      store(pack, output + (row * job.length) + i);
    }
  }
}

}  // namespace

void launch_row_norm(const RowNormalization& job, const void* input, void* output,
                     cudaStream_t stream) {
  constexpr std::int64_t kPacksOfAThread = 2;
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const bool in_packs = job.length % kLanes<T> == 0;
    const std::int64_t packs = in_packs ? job.length / kLanes<T> : job.length;
    const auto warps = static_cast<unsigned>(std::min<std::int64_t>(
        divide_rounding_up(packs, kWarp * kPacksOfAThread), kBlockThreads / kWarp));
    launch(in_packs ? normalize_rows<T, kLanes<T>> : normalize_rows<T, 1>, limited_blocks(job.rows),
           warps * kWarp, stream, static_cast<const T*>(input), static_cast<T*>(output), job);
  });
}

}  // namespace layer_bench::cuda
