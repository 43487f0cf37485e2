#pragma once

#include <bit>

#include "layers/cuda/kernels/common.cuh"

// How the threads of a block form teams, each of which takes one piece of work, and how a team
// combines its members' values.
namespace layer_bench::cuda {

constexpr int kWarp = 32;

// A piece of work is `steps` long. If the pieces are too few to fill a GPU, each is dealt out to
// `parts` blocks. A member takes step `part * size + member`, and then every `parts * size`th.
struct Teams {
  // `least_size` keeps a team's accesses together, and `most_size` those of its neighbours.
  static Teams of(std::int64_t pieces, std::int64_t steps, bool are_side_by_side,
                  std::int64_t least_size, std::int64_t most_size, std::int64_t most_parts) {
    constexpr std::int64_t kBlocksToFillAGpu = 1024;
    constexpr std::int64_t kRoundsWorthALaunch = 4;
    std::int64_t size = 1;
    while (size < std::min(steps, most_size) &&
           (size < least_size || pieces * size < kBlocksToFillAGpu * kBlockThreads)) {
      size *= 2;
    }
    const std::int64_t blocks = divide_rounding_up(pieces * size, kBlockThreads);
    const std::int64_t rounds = divide_rounding_up(steps, size);
    const bool splits = rounds > kRoundsWorthALaunch && blocks <= kBlocksToFillAGpu / 4;
    return {.pieces = pieces,
            .steps = steps,
            .blocks_of_a_part = blocks,
            .parts = splits ? std::min({rounds, kBlocksToFillAGpu / blocks, most_parts}) : 1,
            .size_bits = std::countr_zero<std::uint64_t>(size),
            .spacing_bits =
                are_side_by_side ? std::countr_zero<std::uint64_t>(kBlockThreads / size) : 0};
  }

  __host__ __device__ std::int64_t blocks() const { return blocks_of_a_part * parts; }
  __device__ int size() const { return 1 << size_bits; }
  // Between the thread numbers of a team's members.
  __device__ int spacing() const { return 1 << spacing_bits; }

  std::int64_t pieces;
  std::int64_t steps;
  std::int64_t blocks_of_a_part;
  std::int64_t parts;
  int size_bits;
  int spacing_bits;
};

// A thread's place.
struct Seat {
  std::int64_t piece;
  std::int64_t part;
  int member;
  bool has_piece;  // if not, the thread only keeps step with the others
};

__device__ void for_each_seat(const Teams& teams, const auto& visit) {
  const int thread = static_cast<int>(threadIdx.x);
  const int member = (thread >> teams.spacing_bits) & (teams.size() - 1);
  const int team =
      teams.spacing_bits == 0 ? thread >> teams.size_bits : thread & (teams.spacing() - 1);
  const int teams_of_a_block = kBlockThreads >> teams.size_bits;
  for (std::int64_t block = blockIdx.x; block < teams.blocks(); block += gridDim.x) {
    const std::int64_t part = teams.parts == 1 ? 0 : quotient(block, teams.blocks_of_a_part);
    const std::int64_t piece =
        ((block - (part * teams.blocks_of_a_part)) * teams_of_a_block) + team;
    visit(Seat{piece, part, member, piece < teams.pieces});
  }
}

__device__ void for_each_step(const Teams& teams, const Seat& seat, const auto& visit) {
  if (!seat.has_piece) return;
  for (std::int64_t step = (seat.part * teams.size()) + seat.member; step < teams.steps;
       step += teams.parts * teams.size()) {
    visit(step);
  }
}

// A function of its own, so that all of a kernel's exchanges share one array.
template <class Real, int kCount>
__device__ Real* exchange_area() {
  __shared__ Real area[kCount * kBlockThreads];
  return area;
}

// Leaves each member with the combination of the whole team's values. The whole block must call it.
template <class Real, int kCount>
__device__ void across_team(Real (&values)[kCount], int size, int spacing, const auto& combine) {
  const int span = size * spacing;
  for (int bit = spacing; bit < span && bit < kWarp; bit *= 2) {
#pragma unroll
    for (Real& value : values) value = combine(value, from_other_lane(value, bit));
  }
  if (size == 1 || span <= kWarp) return;
  Real* area = exchange_area<Real, kCount>();
  const int thread = static_cast<int>(threadIdx.x);
  const int step = spacing > kWarp ? spacing : kWarp;
  const int first = (thread & ~(span - 1)) | (thread & (step - 1));
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kCount; ++i) area[(i * kBlockThreads) + thread] = values[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] = area[(i * kBlockThreads) + first];
  for (int other = first + step; other < first + span; other += step) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      values[i] = combine(values[i], area[(i * kBlockThreads) + other]);
    }
  }
}

template <class Real>
struct Prefix {
  Real before;  // the combination of the earlier members' values
  Real total;
};

// The whole block must call it.
template <class Real>
__device__ Prefix<Real> scan_team(Real value, Real identity, int size, int spacing,
                                  const auto& combine) {
  const int span = size * spacing;
  const int thread = static_cast<int>(threadIdx.x);
  Prefix<Real> prefix{identity, value};
  for (int bit = spacing; bit < span && bit < kWarp; bit *= 2) {
    const Real other = from_other_lane(prefix.total, bit);
    if ((thread & bit) != 0) prefix.before = combine(other, prefix.before);
    prefix.total = combine(prefix.total, other);
  }
  if (size == 1 || span <= kWarp) return prefix;
  Real* area = exchange_area<Real, 1>();
  const int step = spacing > kWarp ? spacing : kWarp;
  const int first = (thread & ~(span - 1)) | (thread & (step - 1));
  __syncthreads();
  area[thread] = prefix.total;
  __syncthreads();
  prefix.total = identity;
  for (int other = first; other < first + span; other += step) {
    if (other == thread) prefix.before = combine(prefix.total, prefix.before);
    prefix.total = combine(prefix.total, area[other]);
  }
  return prefix;
}

}  // namespace layer_bench::cuda
