// Softmax, and the L2, layer, RMS, group and instance norms.
#include "layers/cuda/kernels/line_statistics.cuh"
#include "layers/cuda/kernels/lines.cuh"

namespace layer_bench::cuda {
namespace {

// A team that has its lines to itself does all in one launch, and the caches serve its second pass.
// Otherwise one launch measures, the next merges the sums, and a third applies them.
enum class Stage : std::uint8_t { kWhole, kMeasure, kApply };

template <class Real>
struct Groups {
  Divisor lines;        // of each
  Divisor channels;     // of the affine step
  Sums<Real>* partial;  // part p of line i is at p * lines + i
  Sums<Real>* merged;   // of each group
};

template <int kCount, class Real, bool kIsSoftmax>
__device__ void scale_columns(Real (&values)[kCount], const Normalizer<Real, kIsSoftmax>& rule,
                              const PackPlace& place) {
  if (place.column % kCount == 0 && place.end_lane == kCount) {
    const auto scales = load<kCount>(rule.scale + place.column);
    const auto shifts =
        rule.shift == nullptr ? Pack<Real, kCount>{} : load<kCount>(rule.shift + place.column);
#pragma unroll
    for (int i = 0; i < kCount; ++i) values[i] = (values[i] * scales.lanes[i]) + shifts.lanes[i];
    return;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (!place.holds(i)) continue;
    values[i] = (values[i] * rule.scale[place.column + i]) + rule.shift_at(place.column + i);
  }
}

template <class T, int kCount>
__device__ void store_own_lanes(const Accumulator<T> (&values)[kCount], const PackPlace& place,
                                T* output) {
  Pack<T, kCount> pack{};
#pragma unroll
  for (int i = 0; i < kCount; ++i) pack.lanes[i] = narrow<T>(values[i]);
  if (place.first_lane == 0 && place.end_lane == kCount) {
    return store_unsplit(pack, output + place.offset);
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (place.holds(i)) output[place.offset + i] = pack.lanes[i];
  }
}

// One thread's share of its team's lines.
template <class T, bool kIsSoftmax, Walk kWalk>
class LineShare {
 public:
  using Real = Accumulator<T>;
  static constexpr int kLines = kLinesOfATeam<T, kWalk>;
  static constexpr int kCount = kPackLanes<T, kWalk>;
  using Statistics = LineStatistics<Real, kIsSoftmax, kLines>;

  __device__ LineShare(const T* input, const Lines& lines, const Groups<Real>& groups,
                       const Normalizer<Real, kIsSoftmax>& rule, const Seat& seat)
      : input_(input), lines_(lines), groups_(groups), rule_(rule), seat_(seat) {
    if constexpr (!kIsSoftmax) {
      if (!rule.subtracts_mean || !seat.has_piece) return;
#pragma unroll
      for (int i = 0; i < kLines; ++i) {
        const std::int64_t leader = line(i) - groups.lines.divide(line(i)).remainder;
        pivots_[i] = static_cast<Real>(input[lines.starts(leader)]);
      }
    }
  }

  __device__ std::int64_t line(int index) const { return (seat_.piece * kLines) + index; }

  // The whole block must call it.
  __device__ Statistics measure() const {
    Statistics statistics;
    for_each_pack<kWalk>(input_, lines_, seat_, [&](const auto& pack, const PackPlace& place) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const Real value = static_cast<Real>(pack.lanes[i]) - pivots_[i % kLines];
        if (place.holds(i)) statistics.include(i % kLines, value);
      }
    });
    statistics.merge_team(lines_.teams.size(), lines_.teams.spacing());
    return statistics;
  }

  __device__ Statistics read_merged() const {
    Statistics statistics;
#pragma unroll
    for (int i = 0; i < kLines; ++i) {
      if (seat_.has_piece) {
        statistics.merge(i, groups_.merged[groups_.lines.divide(line(i)).quotient]);
      }
    }
    return statistics;
  }

  __device__ void apply(const Statistics& statistics, T* output) const {
    Coefficients<Real> of_lines[kLines];
#pragma unroll
    for (int i = 0; i < kLines; ++i) {
      of_lines[i] = rule_.coefficients(statistics.of(i), pivots_[i]);
      if (!rule_.has(AffineStep::kByChannel)) continue;
      const std::int64_t channel = groups_.channels.divide(line(i)).remainder;
      of_lines[i].factor *= rule_.scale[channel];
      of_lines[i].shift = rule_.shift_at(channel);
    }
    for_each_pack<kWalk>(input_, lines_, seat_, [&](const auto& pack, const PackPlace& place) {
      Real values[kCount];
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        values[i] = rule_.apply(of_lines[i % kLines], static_cast<Real>(pack.lanes[i]));
      }
      if (kWalk == Walk::kAlongRows && rule_.has(AffineStep::kByColumn)) {
        scale_columns(values, rule_, place);
      }
      store_own_lanes(values, place, output);
    });
  }

 private:
  const T* input_;
  const Lines& lines_;
  const Groups<Real>& groups_;
  const Normalizer<Real, kIsSoftmax>& rule_;
  Seat seat_;
  Real pivots_[kLines] = {};
};

template <class T, bool kIsSoftmax, Walk kWalk>
__global__ void __launch_bounds__(kBlockThreads)
    normalize_lines(const T* __restrict__ input, T* __restrict__ output, Stage stage,
                    const __grid_constant__ Lines lines,
                    const __grid_constant__ Groups<Accumulator<T>> groups,
                    const __grid_constant__ Normalizer<Accumulator<T>, kIsSoftmax> rule) {
  for_each_seat(lines.teams, [&](const Seat& seat) {
    const LineShare<T, kIsSoftmax, kWalk> share(input, lines, groups, rule, seat);
    const auto statistics = stage == Stage::kApply ? share.read_merged() : share.measure();
    if (!seat.has_piece) return;
    if (stage != Stage::kMeasure) return share.apply(statistics, output);
    if (seat.member != 0) return;
#pragma unroll
    for (int i = 0; i < kLinesOfATeam<T, kWalk>; ++i) {
      groups.partial[(seat.part * lines.count) + share.line(i)] = statistics.of(i);
    }
  });
}

// A team takes the parts of all the lines of one group.
template <class Real, bool kIsSoftmax>
__global__ void merge_groups(const __grid_constant__ Groups<Real> groups, std::int64_t lines,
                             std::int64_t lines_of_a_group, const __grid_constant__ Teams teams) {
  for_each_seat(teams, [&](const Seat& seat) {
    LineStatistics<Real, kIsSoftmax, 1> statistics;
    for_each_step(teams, seat, [&](std::int64_t step) {
      const auto [part, line] = groups.lines.divide(step);
      statistics.merge(0, groups.partial[(part * lines) + (seat.piece * lines_of_a_group) + line]);
    });
    statistics.merge_team(teams.size(), teams.spacing());
    if (seat.has_piece && seat.member == 0) groups.merged[seat.piece] = statistics.of(0);
  });
}

constexpr int kStageBytes = 16 << 10;

template <bool kToGlobal, class T>
__device__ void copy_in_block(const T* __restrict__ from, T* __restrict__ to, int elements) {
  const int thread = static_cast<int>(threadIdx.x);
  const int in_packs = elements / kLanes<T> * kLanes<T>;
#pragma unroll 4
  for (int i = thread * kLanes<T>; i < in_packs; i += kBlockThreads * kLanes<T>) {
    if constexpr (kToGlobal) {
      store_unsplit(load<kLanes<T>>(from + i), to + i);
    } else {
      store(load<kLanes<T>>(from + i), to + i);
    }
  }
  if (in_packs + thread < elements) to[in_packs + thread] = from[in_packs + thread];
}

struct ShortRows {
  std::int64_t count;
  int length;
  int of_a_block;
  int team_size;
};

// A member takes every `team_size`th element of the row, of which it has `length` or none.
template <class T, bool kIsSoftmax>
__device__ void normalize_in_place(T* row, int length, int team_size,
                                   const Normalizer<Accumulator<T>, kIsSoftmax>& rule) {
  using Real = Accumulator<T>;
  const int member = static_cast<int>(threadIdx.x) % team_size;
  // The first element is passed on, since its owner will overwrite it.
  Real pivots[1] = {};
  if (!kIsSoftmax && rule.subtracts_mean) {
    if (member == 0 && length > 0) pivots[0] = static_cast<Real>(*row);
    across_team(pivots, team_size, 1, [](Real a, Real b) { return a + b; });
  }
  const Real pivot = pivots[0];
  LineStatistics<Real, kIsSoftmax, 1> statistics;
  for (int i = member; i < length; i += team_size) {
    statistics.include(0, static_cast<Real>(row[i]) - pivot);
  }
  statistics.merge_team(team_size, 1);
  const Coefficients<Real> line = rule.coefficients(statistics.of(0), pivot);
  for (int i = member; i < length; i += team_size) {
    const Real value = rule.apply(line, static_cast<Real>(row[i]));
    row[i] = narrow<T>(rule.has(AffineStep::kByColumn) ? (value * rule.scale[i]) + rule.shift_at(i)
                                                       : value);
  }
}

// Short rows that are no whole packs would be stored mostly by single elements. So a block moves
// many of them through shared memory, where their borders do not matter.
template <class T, bool kIsSoftmax>
__global__ void normalize_short_rows(
    const T* input, T* output, ShortRows rows,
    const __grid_constant__ Normalizer<Accumulator<T>, kIsSoftmax> rule) {
  __shared__ Pack<T, kLanes<T>> packs[kStageBytes / kVectorBytes];
  T* staged = reinterpret_cast<T*>(packs);
  for (std::int64_t first = std::int64_t{blockIdx.x} * rows.of_a_block; first < rows.count;
       first += std::int64_t{gridDim.x} * rows.of_a_block) {
    const std::int64_t left = rows.count - first;
    const int here = left < rows.of_a_block ? static_cast<int>(left) : rows.of_a_block;
    copy_in_block<false>(input + (first * rows.length), staged, here * rows.length);
    __syncthreads();
    for (int round = 0; round < here; round += kBlockThreads / rows.team_size) {
      const int row = round + (static_cast<int>(threadIdx.x) / rows.team_size);
      normalize_in_place(staged + (row < here ? row * rows.length : 0),
                         row < here ? rows.length : 0, rows.team_size, rule);
    }
    __syncthreads();
    copy_in_block<true>(staged, output + (first * rows.length), here * rows.length);
    __syncthreads();
  }
}

template <class T>
bool has_short_rows(const LineNormalization& job) {
  constexpr std::int64_t kLongest = 256;
  return job.inner == 1 && job.affine != AffineStep::kByChannel && job.length % kLanes<T> != 0 &&
         job.length <= kLongest;
}

template <class T>
ShortRows short_rows_of(const LineNormalization& job) {
  constexpr std::int64_t kFewest = 8;  // and a multiple of it, so that packs are aligned
  constexpr std::int64_t kBlocksToFillAGpu = 1024;
  const std::int64_t fitting = kStageBytes / (job.length * std::int64_t{sizeof(T)});
  const auto of_a_block = static_cast<int>(
      std::bit_floor<std::uint64_t>(std::clamp(job.outer / kBlocksToFillAGpu, kFewest, fitting)));
  return {.count = job.outer,
          .length = static_cast<int>(job.length),
          .of_a_block = of_a_block,
          .team_size = std::max(1, kBlockThreads / of_a_block)};
}

template <class T>
Lines lines_of(const LineNormalization& job) {
  constexpr std::int64_t kAnyNumber = 1 << 20;
  return Lines::of<T>(
      strided_copy_of(job.dtype, {job.outer, job.inner}, {job.length * job.inner, 1}),
      strided_copy_of(job.dtype, {job.length}, {job.inner}), kAnyNumber);
}

bool takes_one_launch(const LineNormalization& job, const Lines& lines) {
  return lines.teams.parts == 1 && job.lines_of_a_group == 1;
}

template <class T, bool kIsSoftmax>
void launch_stages(const LineNormalization& job, const Binding& binding, cudaStream_t stream) {
  using Real = Accumulator<T>;
  const auto parameter = [&](std::size_t input) {
    return input < binding.inputs.size() ? static_cast<const Real*>(binding.inputs[input])
                                         : nullptr;
  };
  const bool is_mean = job.statistic != LineStatistic::kSumOfSquares;
  const Normalizer<Real, kIsSoftmax> rule{
      .subtracts_mean = job.statistic == LineStatistic::kVariance,
      .is_logarithm = job.is_logarithm,
      .share = is_mean ? 1 / static_cast<Real>(job.length * job.lines_of_a_group) : 1,
      .epsilon = static_cast<Real>(job.epsilon),
      .affine = job.affine,
      .scale = parameter(1),
      .shift = parameter(2)};
  const auto* input = static_cast<const T*>(binding.inputs[0]);
  auto* output = static_cast<T*>(binding.outputs[0]);
  if (has_short_rows<T>(job)) {
    const ShortRows rows = short_rows_of<T>(job);
    return launch(normalize_short_rows<T, kIsSoftmax>,
                  divide_rounding_up(rows.count, rows.of_a_block), kBlockThreads, stream, input,
                  output, rows, rule);
  }

  const Lines lines = lines_of<T>(job);
  Groups<Real> groups{.lines = Divisor(job.lines_of_a_group),
                      .channels = Divisor(job.channels),
                      .partial = nullptr,
                      .merged = nullptr};
  const auto run = [&](Stage stage) {
    lines.visit_walk([&](auto walk) {
      launch(normalize_lines<T, kIsSoftmax, walk()>, lines.teams.blocks(), kBlockThreads, stream,
             input, output, stage, lines, groups, rule);
    });
  };
  if (takes_one_launch(job, lines)) return run(Stage::kWhole);
  groups.partial = static_cast<Sums<Real>*>(binding.workspace);
  groups.merged = groups.partial + (lines.teams.parts * lines.count);
  run(Stage::kMeasure);
  const Teams mergers =
      Teams::of(lines.count / job.lines_of_a_group, lines.teams.parts * job.lines_of_a_group, false,
                1, kBlockThreads, 1);
  launch(merge_groups<Real, kIsSoftmax>, mergers.blocks(), kBlockThreads, stream, groups,
         lines.count, job.lines_of_a_group, mergers);
  run(Stage::kApply);
}

LineNormalization normalization_of(const AxisNorm& job) {
  return {.dtype = job.dtype,
          .statistic = job.is_softmax ? LineStatistic::kSoftmax : LineStatistic::kSumOfSquares,
          .epsilon = job.epsilon,
          .outer = job.outer,
          .length = job.length,
          .inner = job.inner,
          .is_logarithm = job.is_logarithm};
}

}  // namespace

std::int64_t workspace_bytes_of(const LineNormalization& job) {
  std::int64_t bytes = 0;
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const Lines lines = lines_of<T>(job);
    if (has_short_rows<T>(job) || takes_one_launch(job, lines)) return;
    bytes = (lines.teams.parts + 1) * lines.count * std::int64_t{sizeof(Sums<Accumulator<T>>)};
  });
  return bytes;
}

void launch_normalization(const LineNormalization& job, const Binding& binding,
                          cudaStream_t stream) {
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const bool is_softmax = job.statistic == LineStatistic::kSoftmax;
    (is_softmax ? launch_stages<T, true> : launch_stages<T, false>)(job, binding, stream);
  });
}

std::int64_t CudaKernels::workspace_bytes(const AxisNorm& job) const {
  return workspace_bytes_of(normalization_of(job));
}

void CudaKernels::launch(const AxisNorm& job, const Binding& binding) const {
  launch_normalization(normalization_of(job), binding, stream_);
}

}  // namespace layer_bench::cuda
