#include <numbers>
#include <numeric>

#include "layers/cuda/kernels/indexing.cuh"
#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

constexpr int kStageBytes = 24 << 10;  // so that eight blocks fit a multiprocessor

// A thread's part of a line: `count` elements, `step` apart.
template <class T, class Index>
struct Share {
  const T* input;
  T* output;
  Index count;
  Index step;
};

// `across_team(value, combine)` gives each thread the combination of the whole team's values.
template <bool kIsSoftmax, class T, class Index>
__device__ void normalize(const Share<T, Index>& share, Accumulator<T> epsilon,
                          const auto& across_team) {
  using Real = Accumulator<T>;
  const auto for_each_value = [&](const auto& visit) {
#pragma unroll 4
    for (Index i = 0; i < share.count; ++i) {
      visit(static_cast<Real>(share.input[i * share.step]), i * share.step);
    }
  };
  Real largest = -INFINITY;
  if constexpr (kIsSoftmax) {
    for_each_value([&](Real value, Index) { largest = std::fmax(largest, value); });
    largest = across_team(largest, [](Real a, Real b) { return std::fmax(a, b); });
  }
  const auto numerator = [&](Real value) {
    return kIsSoftmax ? power_of_two((value - largest) * std::numbers::log2e_v<Real>) : value;
  };
  Real sum = 0;
  for_each_value([&](Real value, Index) { sum += kIsSoftmax ? numerator(value) : value * value; });
  sum = across_team(sum, [](Real a, Real b) { return a + b; });
  const Real factor = kIsSoftmax ? 1 / sum : reciprocal_root(sum + epsilon);
  for_each_value([&](Real value, Index offset) {
    share.output[offset] = narrow<T>(numerator(value) * factor);
  });
}

template <class T>
__device__ void copy_in_block(const T* __restrict__ from, T* __restrict__ to, int elements) {
  const int thread = static_cast<int>(threadIdx.x);
  const int in_packs = elements / kLanes<T> * kLanes<T>;
#pragma unroll 4
  for (int i = thread * kLanes<T>; i < in_packs; i += kBlockThreads * kLanes<T>) {
    store(load<kLanes<T>>(from + i), to + i);
  }
  if (in_packs + thread < elements) to[in_packs + thread] = from[in_packs + thread];
}

// Short lines that follow each other. A block moves `lines` of them through shared memory in whole
// packs, and `1 << team_bits` neighbouring threads take each.
template <class T, bool kIsSoftmax>
__global__ void normalize_staged(const T* input, T* output, Reduction job, int lines,
                                 int team_bits) {
  __shared__ Pack<T, kLanes<T>> packs[kStageBytes / kVectorBytes];
  T* stage = reinterpret_cast<T*>(packs);
  const auto length = static_cast<int>(job.length);
  const int team = 1 << team_bits;
  const int member = static_cast<int>(threadIdx.x) & (team - 1);
  const int own_count = (length - member + team - 1) >> team_bits;
  for (std::int64_t first = std::int64_t{blockIdx.x} * lines; first < job.outer;
       first += std::int64_t{gridDim.x} * lines) {
    const int here = static_cast<int>(job.outer - first < lines ? job.outer - first : lines);
    copy_in_block(input + (first * length), stage, here * length);
    __syncthreads();
    for (int round = 0; round < here; round += kBlockThreads >> team_bits) {
      const int line = round + (static_cast<int>(threadIdx.x) >> team_bits);
      T* own = stage + (line < here ? (line * length) + member : 0);
      normalize<kIsSoftmax>(
          Share<T, int>{own, own, line < here ? own_count : 0, team}, job.epsilon,
          [&](auto value, const auto& combine) { return across_lanes(value, 1, team, combine); });
    }
    __syncthreads();
    copy_in_block(stage, output + (first * length), here * length);
    __syncthreads();
  }
}

// Any other lines. A block takes `kLines` of them: 32 that lie side by side, or a single long one.
// The caches serve the later passes.
template <class T, bool kIsSoftmax, int kLines>
__global__ void __launch_bounds__(kMostWarps* kWarp)
    normalize_direct(const T* __restrict__ input, T* __restrict__ output, Reduction job,
                     Divisor inner) {
  const int column = static_cast<int>(threadIdx.x) % kLines;
  const int team = static_cast<int>(blockDim.x) / kLines;
  const int member = static_cast<int>(threadIdx.x) / kLines;
  const std::int64_t own_count = (job.length - member + team - 1) / team;
  const std::int64_t lines = job.outer * job.inner;
  for (std::int64_t first = std::int64_t{blockIdx.x} * kLines; first < lines;
       first += std::int64_t{gridDim.x} * kLines) {
    const bool has_work = first + column < lines && own_count > 0;
    const auto [outer, place] = inner.divide(first + column);
    const std::int64_t start = has_work ? (((outer * job.length) + member) * job.inner) + place : 0;
    normalize<kIsSoftmax>(Share<T, std::int64_t>{input + start, output + start,
                                                 has_work ? own_count : 0, team * job.inner},
                          job.epsilon, [](auto value, const auto& combine) {
                            return across_block<kLines>(value, combine);
                          });
  }
}

template <class T, bool kIsSoftmax>
void launch_reduction(const Reduction& job, const T* input, T* output, cudaStream_t stream) {
  constexpr std::int64_t kFewestStagedLines = 8;  // and a multiple of it, so that packs are aligned
  constexpr std::int64_t kBlocksToFillAGpu = 1024;
  constexpr std::int64_t kElementsOfAThread = 32;
  const std::int64_t fitting = kStageBytes / (job.length * std::int64_t{sizeof(T)});
  if (job.inner == 1 && fitting >= kFewestStagedLines) {
    const auto lines = static_cast<int>(std::bit_floor<std::uint64_t>(
        std::clamp(job.outer / kBlocksToFillAGpu, kFewestStagedLines, fitting)));
    // Lines whose length has many factors of 2 start in the same banks, so fewer go at once.
    const auto team = std::max<std::uint64_t>(
        {1, std::uint64_t{kBlockThreads} / lines, std::gcd<std::uint64_t>(job.length, kWarp) / 2});
    launch(normalize_staged<T, kIsSoftmax>, limited_blocks(divide_rounding_up(job.outer, lines)),
           kBlockThreads, stream, input, output, job, lines, std::countr_zero(team));
    return;
  }
  const int lines = job.inner == 1 ? 1 : kWarp;
  const auto warps = static_cast<unsigned>(
      std::clamp<std::int64_t>(job.length * lines / (kWarp * kElementsOfAThread), 2, kMostWarps));
  launch(lines == 1 ? normalize_direct<T, kIsSoftmax, 1> : normalize_direct<T, kIsSoftmax, kWarp>,
         limited_blocks(divide_rounding_up(job.outer * job.inner, lines)), warps * kWarp, stream,
         input, output, job, Divisor(job.inner));
}

}  // namespace

void CudaKernels::launch(const Reduction& job, const Binding& binding) const {
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    (job.is_softmax ? launch_reduction<T, true>
                    : launch_reduction<T, false>)(job, static_cast<const T*>(binding.inputs[0]),
                                                  static_cast<T*>(binding.outputs[0]), stream_);
  });
}

}  // namespace layer_bench::cuda
