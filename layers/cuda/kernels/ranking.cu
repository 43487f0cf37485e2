// Top-k, sorting and argmax. Lines are cut into runs, each run's best keys are found in order, and
// runs are merged until one is left.
#include <utility>

#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

constexpr int kSortedAtOnce = 1024;

// Run r of line i has its keys, the best first, at (i * of_a_line + r) * length. Where a line has
// too few elements, the keys are 0.
template <class Key>
struct Runs {
  __device__ Key* of(std::int64_t line, std::int64_t run) const {
    return keys + (((line * of_a_line) + run) * length);
  }

  Key* keys;
  std::int64_t of_a_line;
  std::int64_t length;
};

template <class T>
struct RankedLines {
  using Key = RankKey<T>;

  __host__ __device__ std::int64_t count() const { return job.lines.outer * job.lines.inner; }
  __device__ T element(std::int64_t line, std::int64_t place) const {
    return input[start_of(job.lines, line, job.lines.length) + (place * job.lines.inner)];
  }
  __device__ Key key(std::int64_t line, std::int64_t place) const {
    return key_of(job, element(line, place), place);
  }
  // A line's only run goes to the outputs.
  __device__ void put(const Runs<Key>& runs, std::int64_t line, std::int64_t run, std::int64_t rank,
                      Key key) const {
    if (rank >= runs.length) return;
    if (runs.of_a_line > 1) {
      runs.of(line, run)[rank] = key;
      return;
    }
    const std::int64_t offset = start_of(job.lines, line, job.count) + (rank * job.lines.inner);
    indices[offset] = place_of(job, key);
    if (job.gives_values) values[offset] = element(line, place_of(job, key));
  }

  Ranking job;
  const T* input;
  T* values;
  std::int64_t* indices;
};

// The best key of each part of a line, from the input or else from the runs `before`.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    best_of_lines(const __grid_constant__ RankedLines<T> lines, const __grid_constant__ Teams teams,
                  Runs<RankKey<T>> before, Runs<RankKey<T>> runs) {
  using Key = RankKey<T>;
  constexpr int kHalf = 4 * sizeof(Key);  // a warp exchanges up to 64 bits
  const auto larger = [](auto a, auto b) { return a > b ? a : b; };
  for_each_seat(teams, [&](const Seat& seat) {
    Key best = 0;
    for_each_step(teams, seat, [&](std::int64_t step) {
      best = larger(best, before.keys != nullptr ? *before.of(seat.piece, step)
                                                 : lines.key(seat.piece, step));
    });
    std::uint64_t value[]{static_cast<std::uint64_t>(best >> kHalf)};
    across_team(value, teams.size(), teams.spacing(), larger);
    std::uint64_t place[]{value[0] == best >> kHalf ? static_cast<std::uint32_t>(best) : 0};
    across_team(place, teams.size(), teams.spacing(), larger);
    if (seat.has_piece && seat.member == 0) {
      lines.put(runs, seat.piece, seat.part, 0, (Key{value[0]} << kHalf) | place[0]);
    }
  });
}

// A bitonic sort of each `span` keys, the largest first. The whole block must call it.
template <class Key>
__device__ void sort_spans(Key* keys, int span) {
  for (int size = 2; size <= span; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      for (auto pair = static_cast<int>(threadIdx.x); pair < kSortedAtOnce / 2;
           pair += kBlockThreads) {
        const int low = (2 * pair) - (pair & (gap - 1));
        const Key first = keys[low];
        const Key second = keys[low + gap];
        if ((first < second) != (size == span || (low & size) == 0)) continue;
        keys[low] = second;
        keys[low + gap] = first;
      }
      __syncthreads();
    }
  }
}

// A run comes from `span` elements, so a block takes several lines if they are short.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    sort_runs(const __grid_constant__ RankedLines<T> lines, int span, Runs<RankKey<T>> runs) {
  __shared__ RankKey<T> keys[kSortedAtOnce];
  const std::int64_t of_a_line = runs.of_a_line * span;
  const auto for_each_key = [&](std::int64_t first, const auto& visit) {
    for (auto i = static_cast<int>(threadIdx.x); i < kSortedAtOnce; i += kBlockThreads) {
      const std::int64_t line = quotient(first + i, of_a_line);
      visit(keys[i], line, first + i - (line * of_a_line));
    }
    __syncthreads();
  };
  for (std::int64_t first = std::int64_t{blockIdx.x} * kSortedAtOnce;
       first < lines.count() * of_a_line; first += std::int64_t{gridDim.x} * kSortedAtOnce) {
    for_each_key(first, [&](auto& key, std::int64_t line, std::int64_t place) {
      key = line < lines.count() && place < lines.job.lines.length ? lines.key(line, place) : 0;
    });
    sort_spans(keys, span);
    for_each_key(first, [&](auto key, std::int64_t line, std::int64_t place) {
      if (line < lines.count()) {
        lines.put(runs, line, quotient(place, span), place & (span - 1), key);
      }
    });
  }
}

// A key's rank in a pair of runs is its own, plus the number of the other run's that come before
// it.
template <class T>
__global__ void merge_runs(const __grid_constant__ RankedLines<T> lines, Runs<RankKey<T>> before,
                           Runs<RankKey<T>> runs) {
  const std::int64_t of_a_line = 2 * runs.of_a_line;
  for_each_item(lines.count() * of_a_line * before.length, [&](std::int64_t item) {
    const std::int64_t line = quotient(item, of_a_line * before.length);
    const std::int64_t run = quotient(item, before.length) - (line * of_a_line);
    const auto key_at = [&](std::int64_t which, std::int64_t rank) {
      return which < before.of_a_line ? before.of(line, which)[rank] : 0;
    };
    const std::int64_t own = item - (((line * of_a_line) + run) * before.length);
    const RankKey<T> key = key_at(run, own);
    std::int64_t low = 0;
    for (std::int64_t high = before.length; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      const RankKey<T> other = key_at(run ^ 1, middle);
      if (other > key || (other == key && run % 2 == 1)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    lines.put(runs, line, run / 2, own + low, key);
  });
}

Teams argmax_teams(const AxisLines& lines) {
  const bool are_side_by_side = lines.inner > 1;
  // A block takes up to a warp of neighbouring lines, so that its reads coalesce.
  const std::int64_t together =
      static_cast<std::int64_t>(std::bit_floor(std::min<std::uint64_t>(lines.inner, kWarp)));
  return Teams::of(lines.outer * lines.inner, lines.length, are_side_by_side,
                   are_side_by_side ? 1 : kWarp, kBlockThreads / together, kBlockThreads);
}

// Merges take turns at two halves of the workspace, each with room for this many.
std::int64_t keys_of_a_half(const Ranking& job) {
  const std::int64_t runs = job.count == 1 ? argmax_teams(job.lines).parts
                                           : divide_rounding_up(job.lines.length, kSortedAtOnce);
  if (runs == 1) return 0;
  return job.lines.outer * job.lines.inner * std::min<std::int64_t>(job.count, kSortedAtOnce) *
         static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(runs));
}

template <class T, class Key = RankKey<T>>
void launch_argmax(const RankedLines<T>& lines, Key* workspace, cudaStream_t stream) {
  const Teams teams = argmax_teams(lines.job.lines);
  const Runs<Key> parts{workspace, teams.parts, 1};
  launch(best_of_lines<T>, teams.blocks(), kBlockThreads, stream, lines, teams, Runs<Key>{}, parts);
  if (teams.parts == 1) return;
  const Teams mergers = Teams::of(lines.count(), teams.parts, false, kWarp, kBlockThreads, 1);
  launch(best_of_lines<T>, mergers.blocks(), kBlockThreads, stream, lines, mergers, parts,
         Runs<Key>{nullptr, 1, 1});
}

template <class T, class Key = RankKey<T>>
void launch_sort(const RankedLines<T>& lines, Key* workspace, cudaStream_t stream) {
  const Ranking& job = lines.job;
  const auto span = static_cast<int>(
      std::min<std::uint64_t>(std::bit_ceil<std::uint64_t>(job.lines.length), kSortedAtOnce));
  Runs<Key> runs{workspace, divide_rounding_up(job.lines.length, span),
                 std::min<std::int64_t>(job.count, span)};
  launch(sort_runs<T>, divide_rounding_up(lines.count() * runs.of_a_line * span, kSortedAtOnce),
         kBlockThreads, stream, lines, span, runs);
  for (Key* spare = workspace + keys_of_a_half(job); runs.of_a_line > 1;) {
    const Runs<Key> merged{std::exchange(spare, runs.keys), divide_rounding_up(runs.of_a_line, 2),
                           std::min(job.count, 2 * runs.length)};
    launch_over(lines.count() * 2 * merged.of_a_line * runs.length, merge_runs<T>, stream, lines,
                runs, merged);
    runs = merged;
  }
}

}  // namespace

std::int64_t CudaKernels::workspace_bytes(const Ranking& job) const {
  return 2 * keys_of_a_half(job) * (bytes_per_element(job.dtype) == 8 ? 16 : 8);
}

void CudaKernels::launch(const Ranking& job, const Binding& binding) const {
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    const RankedLines<T> lines{job, static_cast<const T*>(binding.inputs[0]),
                               static_cast<T*>(binding.outputs.front()),
                               static_cast<std::int64_t*>(binding.outputs.back())};
    auto* workspace = static_cast<RankKey<T>*>(binding.workspace);
    if (job.count == 1) return launch_argmax(lines, workspace, stream_);
    launch_sort(lines, workspace, stream_);
  });
}

}  // namespace layer_bench::cuda
