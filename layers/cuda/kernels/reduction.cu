#include "layers/cuda/kernels/lines.cuh"

namespace layer_bench {
// A kernel's name includes its parameters' types, and comparisons match runs' kernels by name.
// NOLINTNEXTLINE(misc-use-internal-linkage): the namespace is in the kernel's name too
enum class FoldFunction : std::uint8_t {};  // holds a ReduceFunction
}  // namespace layer_bench

namespace layer_bench::cuda {
namespace {

template <class Out, class Real>
struct Results {
  // For a log-sum-exp, a launch before this one has left the largest inputs in the output.
  __device__ Real pivot(ReduceFunction function, std::int64_t line) const {
    return function == ReduceFunction::kLogSumExp ? static_cast<Real>(output[line]) : 0;
  }

  Out* output;
  Real factor;     // of each output
  Real* partials;  // if lines have several parts: part p of line i goes to p * lines + i
  bool has_terms;  // the inputs are the terms already, or their partial results
};

template <class In, class Out, Walk kWalk>
__global__ void __launch_bounds__(kBlockThreads)
    reduce_lines(const In* __restrict__ input, Results<Out, Accumulator<In>> results,
                 FoldFunction how, const __grid_constant__ Lines lines) {
  const auto function = static_cast<ReduceFunction>(how);
  using Real = Accumulator<In>;
  constexpr int kLines = kLinesOfATeam<In, kWalk>;
  const auto combine = [function](Real a, Real b) { return reduce_step(function, a, b); };
  for_each_seat(lines.teams, [&](const Seat& seat) {
    Pack<Real, kLines> sums{};
    for (Real& sum : sums.lanes) sum = reduce_identity<Real>(function);
    const std::int64_t line = seat.piece * kLines;
    const auto pivot = [&](int which) { return results.pivot(function, line + which); };
    const auto include_all = [&](const auto& term_of) {
      for_each_pack<kWalk>(input, lines, seat, [&](const auto& pack, const PackPlace& place) {
#pragma unroll
        for (int lane = 0; lane < kPackLanes<In, kWalk>; ++lane) {
          Real& sum = sums.lanes[lane % kLines];
          if (!place.holds(lane)) continue;
          sum = combine(sum, term_of(static_cast<Real>(pack.lanes[lane]), lane % kLines));
        }
      });
    };
    if (sizeof(In) == 1 || results.has_terms) {
      include_all([](Real value, int /*which*/) { return value; });
    } else {
      include_all(
          [&](Real value, int which) { return reduce_term(function, value, pivot(which)); });
    }
    across_team(sums.lanes, lines.teams.size(), lines.teams.spacing(), combine);
    if (!seat.has_piece || seat.member != 0) return;
    if (lines.teams.parts > 1) {
      return store(sums, results.partials + (seat.part * lines.count) + line);
    }
    Pack<Out, kLines> pack{};
#pragma unroll
    for (int i = 0; i < kLines; ++i) {
      const Real total = sums.lanes[i] * results.factor;
      pack.lanes[i] =
          narrow<Out>(sizeof(Out) == 1 ? total : reduce_finish(function, total, pivot(i)));
    }
    store(pack, results.output + line);
  });
}

template <class In, class Out>
void launch_pass(const In* input, const Results<Out, Accumulator<In>>& results,
                 ReduceFunction function, const Lines& lines, cudaStream_t stream) {
  lines.visit_walk([&](auto walk) {
    launch(reduce_lines<In, Out, walk()>, lines.teams.blocks(), kBlockThreads, stream, input,
           results, static_cast<FoldFunction>(function), lines);
  });
}

}  // namespace

void CudaKernels::launch(const Reduction& job, const Binding& binding) const {
  if (job.function == ReduceFunction::kLogSumExp) {
    launch(Reduction{job.dtype, ReduceFunction::kMax, job.kept, job.reduced}, binding);
  }
  const std::int64_t outputs = job.kept.elements();
  const auto count = static_cast<double>(job.reduced.elements());
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    using Real = Accumulator<T>;
    Results<T, Real> results{
        .output = static_cast<T*>(binding.outputs[0]),
        .factor = static_cast<Real>(job.function == ReduceFunction::kMean ? 1 / count : 1),
        .partials = static_cast<Real*>(binding.workspace),
        .has_terms = job.function <= ReduceFunction::kProduct};
    // Only up to 256 blocks are split, whose 32,768 lines at most leave room for two parts.
    const std::int64_t most_parts =
        Reduction::kWorkspaceBytes / std::int64_t{sizeof(Real)} / outputs;
    const Lines lines = Lines::of<T>(job.kept, job.reduced, std::max<std::int64_t>(2, most_parts));
    launch_pass(static_cast<const T*>(binding.inputs[0]), results, job.function, lines, stream_);
    if (lines.teams.parts == 1) return;
    const Lines parts =
        Lines::of<Real>(strided_copy_of(job.dtype, {outputs}, {1}),
                        strided_copy_of(job.dtype, {lines.teams.parts}, {outputs}), 1);
    results.has_terms = true;
    launch_pass<Real>(results.partials, results, job.function, parts, stream_);
  });
}

}  // namespace layer_bench::cuda
