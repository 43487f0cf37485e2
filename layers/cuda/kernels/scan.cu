// Running sums and products, and the search for elements that are not 0, which is a running count.
#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

// A team takes one segment of a line. If lines are too few to fill a GPU they have several, whose
// totals a first launch leaves in the workspace.
struct Segments {
  static Segments of(const AxisLines& lines) {
    constexpr std::int64_t kShortest = 4 * kBlockThreads;
    constexpr std::int64_t kMostOfALine = 128;  // a team adds up the totals before its own
    constexpr std::int64_t kMost = Scan::kWorkspaceBytes / sizeof(double);
    const std::int64_t count = lines.outer * lines.inner;
    const std::int64_t of_a_line = std::clamp<std::int64_t>(
        std::min(lines.length / kShortest, kMost / count), 1, kMostOfALine);
    const std::int64_t length = divide_rounding_up(lines.length, of_a_line);
    const bool are_side_by_side = lines.inner > 1;
    return {.lines = count,
            .of_a_line = of_a_line,
            .teams = Teams::of(count * of_a_line, length, are_side_by_side,
                               are_side_by_side ? 1 : kWarp, kBlockThreads, 1)};
  }

  std::int64_t lines;
  std::int64_t of_a_line;
  Teams teams;
};

// `ends.read(line, place)` gives a value, and `ends.write(line, place, before, value)` takes it
// with the combination of those before it.
template <class Real, class Ends>
__global__ void __launch_bounds__(kBlockThreads)
    scan_lines(const __grid_constant__ Ends ends, const __grid_constant__ Segments segments,
               std::int64_t length, ReduceFunction function, Real* totals, bool only_totals) {
  const Teams& teams = segments.teams;
  const auto identity = reduce_identity<Real>(function);
  const auto combine = [function](Real a, Real b) { return reduce_step(function, a, b); };
  for_each_seat(teams, [&](const Seat& seat) {
    const std::int64_t segment = quotient(seat.piece, segments.lines);
    const std::int64_t line = seat.piece - (segment * segments.lines);
    Real carry = identity;
    for (std::int64_t i = 0; seat.has_piece && !only_totals && i < segment; ++i) {
      carry = combine(carry, totals[(i * segments.lines) + line]);
    }
    for (std::int64_t round = 0; round < teams.steps; round += teams.size()) {
      const std::int64_t step = round + seat.member;
      const std::int64_t place = (segment * teams.steps) + step;
      const bool is_inside = seat.has_piece && step < teams.steps && place < length;
      const Real value = is_inside ? ends.read(line, place) : identity;
      const Prefix<Real> prefix =
          scan_team(value, identity, teams.size(), teams.spacing(), combine);
      if (is_inside && !only_totals) ends.write(line, place, combine(carry, prefix.before), value);
      carry = combine(carry, prefix.total);
    }
    if (only_totals && seat.has_piece && seat.member == 0) totals[seat.piece] = carry;
  });
}

template <class Real, class Ends>
void launch_scan(const Ends& ends, const AxisLines& lines, ReduceFunction function, void* workspace,
                 cudaStream_t stream) {
  const Segments segments = Segments::of(lines);
  const auto run = [&](bool only_totals) {
    launch(scan_lines<Real, Ends>, segments.teams.blocks(), kBlockThreads, stream, ends, segments,
           lines.length, function, static_cast<Real*>(workspace), only_totals);
  };
  if (segments.of_a_line > 1) run(true);
  run(false);
}

template <class T>
struct RunningTotals {
  using Real = Accumulator<T>;

  __device__ std::int64_t offset(std::int64_t line, std::int64_t place) const {
    const std::int64_t length = job.lines.length;
    return start_of(job.lines, line, length) +
           ((job.is_reversed ? length - 1 - place : place) * job.lines.inner);
  }
  __device__ Real read(std::int64_t line, std::int64_t place) const {
    return static_cast<Real>(input[offset(line, place)]);
  }
  __device__ void write(std::int64_t line, std::int64_t place, Real before, Real value) const {
    output[offset(line, place)] =
        narrow<T>(job.is_exclusive ? before : reduce_step(job.function, before, value));
  }

  Scan job;
  const T* input;
  T* output;
};

template <class T>
struct Coordinates {
  __device__ double read(std::int64_t /*line*/, std::int64_t place) const {
    return static_cast<Accumulator<T>>(input[place]) != 0 ? 1 : 0;
  }
  __device__ void write(std::int64_t /*line*/, std::int64_t place, double before,
                        double value) const {
    const auto column = static_cast<std::int64_t>(before);
    if (value != 0 && column < job.count) put_coordinates(job, place, output + column);
  }

  Compaction job;
  const T* input;
  std::int64_t* output;
};

}  // namespace

void CudaKernels::launch(const Scan& job, const Binding& binding) const {
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    if constexpr (sizeof(T) > 1) {
      const RunningTotals<T> ends{job, static_cast<const T*>(binding.inputs[0]),
                                  static_cast<T*>(binding.outputs[0])};
      launch_scan<Accumulator<T>>(ends, job.lines, job.function, binding.workspace, stream_);
    }
  });
}

void CudaKernels::launch(const Compaction& job, const Binding& binding) const {
  static_assert(Compaction::kWorkspaceBytes >= Scan::kWorkspaceBytes);
  launch(Map{.dtype = DType::kInt64, .elements = job.rank * job.count}, binding);
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    const Coordinates<T> ends{job, static_cast<const T*>(binding.inputs[0]),
                              static_cast<std::int64_t*>(binding.outputs[0])};
    launch_scan<double>(ends, {.length = job.elements}, ReduceFunction::kSum, binding.workspace,
                        stream_);
  });
}

}  // namespace layer_bench::cuda
