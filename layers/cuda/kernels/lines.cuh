#pragma once

#include <utility>

#include "layers/cuda/kernels/indexing.cuh"
#include "layers/cuda/kernels/teams.cuh"

// How teams read the lines of a reduction or a normalisation, 16 bytes at a time where they can.
namespace layer_bench::cuda {

enum class Walk : std::uint8_t {
  kAlongRows,      // a line is made of runs in memory, and a pack holds neighbours in a run
  kPackedColumns,  // lines lie side by side, and a pack holds one element of each of several
  kColumns,        // the same, but no pack would be aligned
};

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes a template's enum argument for a cast
template <class T, Walk kWalk>
constexpr int kPackLanes = kWalk == Walk::kColumns ? 1 : kLanes<T>;
template <class T, Walk kWalk>
constexpr int kLinesOfATeam = kWalk == Walk::kPackedColumns ? kLanes<T> : 1;
// NOLINTEND(modernize-avoid-c-style-cast)

// Line i has the elements at starts.source_of(i) + along.source_of(j), for every j.
struct Lines {
  template <class T>
  static Lines of(const StridedCopy& starts, StridedCopy along, std::int64_t most_parts) {
    Lines lines{.walk = walk_of(starts, along, kLanes<T>),
                .count = starts.elements(),
                .elements = starts.elements() * along.elements(),
                .starts = StridedIndex(starts)};
    if (lines.walk == Walk::kAlongRows) {
      lines.run_length = std::exchange(along.sizes[along.rank - 1], 1);
      // A run that starts anywhere in a pack may reach into one more.
      const std::int64_t slack = lines.run_length % kLanes<T> == 0 ? 0 : kLanes<T> - 1;
      const std::int64_t packs = divide_rounding_up(lines.run_length + slack, kLanes<T>);
      const std::int64_t steps = along.elements() * packs;
      lines.packs_of_a_run = Divisor(packs);
      // Short turns keep a line in the caches for a second pass.
      const std::int64_t least_size = std::max(kPacksOfACacheLine, steps / 4);
      lines.teams = Teams::of(lines.count, steps, false, least_size, kBlockThreads, most_parts);
      if (along.rank > 1) --along.rank;
    } else {
      const bool is_packed = lines.walk == Walk::kPackedColumns;
      const std::int64_t pieces = lines.count / (is_packed ? kLanes<T> : 1);
      const std::int64_t together = std::min<std::int64_t>(std::bit_ceil<std::uint64_t>(pieces),
                                                           is_packed ? kPacksOfACacheLine : kWarp);
      // With no parts to fill the GPU, larger teams must.
      const std::int64_t most_size = kBlockThreads / (most_parts > 1 ? together : 1);
      lines.teams = Teams::of(pieces, along.elements(), true, 1, most_size, most_parts);
    }
    lines.runs = StridedIndex(along);
    return lines;
  }

  // Calls `visit` with the walk as a constant.
  void visit_walk(const auto& visit) const {
    using enum Walk;
    if (walk == kAlongRows) return visit(std::integral_constant<Walk, kAlongRows>());
    if (walk == kColumns) return visit(std::integral_constant<Walk, kColumns>());
    visit(std::integral_constant<Walk, kPackedColumns>());
  }

  Walk walk;
  std::int64_t count;
  std::int64_t elements;  // of all the lines, which fill their tensor
  StridedIndex starts;
  StridedIndex runs;  // within a line; in columns, a run is one element
  std::int64_t run_length = 1;
  Divisor packs_of_a_run;
  Teams teams{};

 private:
  static constexpr std::int64_t kPacksOfACacheLine = 8;

  // The lines fill their tensor, so if the innermost starts make whole packs, all strides do.
  static Walk walk_of(const StridedCopy& starts, const StridedCopy& along, int lanes) {
    if (along.elements() > 1 && along.strides[along.rank - 1] == 1) return Walk::kAlongRows;
    const int last = starts.rank - 1;
    return starts.strides[last] == 1 && starts.sizes[last] % lanes == 0 ? Walk::kPackedColumns
                                                                        : Walk::kColumns;
  }
};

// Where a pack lies, and which of its lanes belong to the team's lines.
struct PackPlace {
  __device__ bool holds(int lane) const { return lane >= first_lane && lane < end_lane; }

  std::int64_t offset;
  std::int64_t column;  // of its first lane, within a run
  int first_lane;
  int end_lane;
};

// Calls `visit(pack, place)` for each of the thread's packs. A run's first and last packs are read
// whole, with some of its neighbours' elements, unless that would pass the tensor's end.
template <Walk kWalk, class T>
__device__ void for_each_pack(const T* __restrict__ input, const Lines& lines, const Seat& seat,
                              const auto& visit) {
  constexpr int kCount = kPackLanes<T, kWalk>;
  const std::int64_t start = lines.starts(seat.piece * kLinesOfATeam<T, kWalk>);
  for_each_step(lines.teams, seat, [&](std::int64_t step) {
    if constexpr (kWalk == Walk::kAlongRows) {
      const auto [run, index] = lines.packs_of_a_run.divide(step);
      const std::int64_t begin = start + lines.runs(run);
      const std::int64_t offset = (begin & ~std::int64_t{kCount - 1}) + (index * kCount);
      const std::int64_t column = offset - begin;
      const std::int64_t left = lines.run_length - column;
      if (left <= 0) return;
      const PackPlace place{offset, column, column < 0 ? static_cast<int>(-column) : 0,
                            left < kCount ? static_cast<int>(left) : kCount};
      Pack<T, kCount> pack{};
      if (offset + kCount <= lines.elements) {
        pack = load<kCount>(input + offset);
      } else {
#pragma unroll
        for (int lane = 0; lane < kCount; ++lane) {
          if (place.holds(lane)) pack.lanes[lane] = input[offset + lane];
        }
      }
      visit(pack, place);
    } else {
      const std::int64_t offset = start + lines.runs(step);
      visit(load<kCount>(input + offset), PackPlace{offset, 0, 0, kCount});
    }
  });
}

}  // namespace layer_bench::cuda
