// What the libraries' narrow and grouped products leave to their caller.
#include "layers/cuda/kernels/decoder.h"
#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

// E2M1's codes count its sizes from 0 up: 0.5, 1, 1.5, 2, 3, 4 and 6. A tie goes to the even one.
__device__ inline unsigned fp4_code_of(float value) {
  const float size = std::abs(value);
  const auto count = [](bool is_past) { return is_past ? 1U : 0U; };
  return count(size > 0.25F) + count(size >= 0.75F) + count(size > 1.25F) + count(size >= 1.75F) +
         count(size > 2.5F) + count(size >= 3.5F) + count(size > 5) + (8 * count(value < 0));
}

struct GroupScale {
  float value;
  std::uint8_t code;  // in a tiled format
};

__device__ inline GroupScale scale_for(WeightFormat format, float largest) {
  if (format == WeightFormat::kNvFp4) {
    const __nv_fp8_e4m3 scale(fmaxf(largest / 6, 0x1p-9F));
    return {static_cast<float>(scale), scale.__x};
  }
  float scale = fmaxf(largest / 448, 0x1p-100F);
  if (format == WeightFormat::kFp8) return {scale, 0};
  // Up to a power of two, whose exponent is all that E8M0 holds.
  std::uint32_t bits = 0;
  memcpy(&bits, &scale, sizeof bits);
  bits = (bits + 0x7fffffU) & 0x7f800000U;
  memcpy(&scale, &bits, sizeof scale);
  return {scale, static_cast<std::uint8_t>(bits >> 23U)};
}

// A team takes a group, and each of its steps two values. The groups that only pad a tile get 0.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    quantize_groups(const T* input, std::uint8_t* output, void* scales, std::int64_t groups,
                    const __grid_constant__ Quantization job, const __grid_constant__ Teams teams) {
  for_each_seat(teams, [&](const Seat& seat) {
    const std::int64_t row = quotient(seat.piece, groups);
    const std::int64_t group = seat.piece - (row * groups);
    const std::int64_t first = group * job.depth_of_a_group;
    const auto for_each_pair = [&](const auto& visit) {
      for_each_step(teams, seat, [&](std::int64_t step) {
        const std::int64_t place = (row * job.depth) + first + (2 * step);
        if (row >= job.rows || first + (2 * step) >= job.depth) return;
        const Pack<T, 2> pair = load<2>(input + place);
        visit(place, static_cast<float>(pair.lanes[0]), static_cast<float>(pair.lanes[1]));
      });
    };
    float largest[1] = {0};
    for_each_pair([&](std::int64_t /*place*/, float x, float y) {
      largest[0] = fmaxf(largest[0], fmaxf(std::abs(x), std::abs(y)));
    });
    across_team(largest, teams.size(), 1, [](float a, float b) { return fmaxf(a, b); });
    const GroupScale scale = scale_for(job.format, largest[0]);
    for_each_pair([&](std::int64_t place, float x, float y) {
      if (job.format == WeightFormat::kNvFp4) {
        output[place / 2] = fp4_code_of(x / scale.value) | (fp4_code_of(y / scale.value) << 4U);
        return;
      }
      store(Pack<std::uint8_t, 2>{__nv_fp8_e4m3(x / scale.value).__x,
                                  __nv_fp8_e4m3(y / scale.value).__x},
            output + place);
    });
    if (!seat.has_piece || seat.member != 0) return;
    if (!job.is_tiled()) {
      static_cast<float*>(scales)[(group * job.rows) + row] = scale.value;
      return;
    }
    const std::int64_t tile = ((row / 128 * groups) + (group / 4 * 4)) * 128;
    static_cast<std::uint8_t*>(
        scales)[tile + (row % 32 * 16) + (row % 128 / 32 * 4) + (group % 4)] =
        row < job.rows && first < job.depth ? scale.code : 0;
  });
}

template <class T, int kCount>
__global__ void add_expert_biases(const T* biases, const std::int32_t* first_rows, T* sums,
                                  const __grid_constant__ ExpertBias job) {
  using Real = Accumulator<T>;
  for_each_item(job.rows * job.channels / kCount, [&](std::int64_t item) {
    const std::int64_t place = item * kCount;
    const std::int64_t row = quotient(place, job.channels);
    std::int64_t expert = 0;
    for (std::int64_t end = job.experts; end - expert > 1;) {
      const std::int64_t middle = (expert + end) / 2;
      (first_rows[middle] <= row ? expert : end) = middle;
    }
    Pack<T, kCount> pack = load<kCount>(sums + place);
    const Pack<T, kCount> bias = load<kCount>(biases + place + ((expert - row) * job.channels));
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      pack.lanes[i] =
          narrow<T>(static_cast<Real>(pack.lanes[i]) + static_cast<Real>(bias.lanes[i]));
    }
    store(pack, sums + place);
  });
}

}  // namespace

void launch_quantization(const Quantization& job, const void* input, void* output, void* scales,
                         cudaStream_t stream) {
  const std::int64_t steps = job.depth_of_a_group / 2;
  const Teams teams = Teams::of(job.scale_rows() * job.scale_groups(), steps, false,
                                std::max<std::int64_t>(kWarp, steps / 8), kBlockThreads, 1);
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    launch(quantize_groups<T>, teams.blocks(), kBlockThreads, stream, static_cast<const T*>(input),
           static_cast<std::uint8_t*>(output), scales, job.scale_groups(), job, teams);
  });
}

void launch_expert_bias(const ExpertBias& job, const void* biases, const void* first_rows,
                        void* sums, cudaStream_t stream) {
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const bool in_packs = job.channels % kLanes<T> == 0;
    launch_over(job.rows * job.channels / (in_packs ? kLanes<T> : 1),
                in_packs ? add_expert_biases<T, kLanes<T>> : add_expert_biases<T, 1>, stream,
                static_cast<const T*>(biases), static_cast<const std::int32_t*>(first_rows),
                static_cast<T*>(sums), job);
  });
}

}  // namespace layer_bench::cuda
