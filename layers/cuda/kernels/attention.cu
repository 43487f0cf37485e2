// What unfused attention needs beside its two products.
#include <numeric>

#include "layers/cuda/kernels/decoder.h"
#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

template <class T>
struct WeighedTensors {
  T* scores;
  const T* mask;
  const Accumulator<T>* sinks;
  const std::int32_t* key_counts;
};

// The scores of one query.
template <class T, int kCount>
struct ScoreRow {
  using Real = Accumulator<T>;

  // From that key on, with the keys that the query does not see at minus infinity.
  __device__ Pack<Real, kCount> logits_from(std::int64_t first) const {
    const bool sees_any = first < row.end && first + kCount > row.begin;
    const Pack<T, kCount> pack = sees_any ? load<kCount>(scores + first) : Pack<T, kCount>{};
    const auto cap = static_cast<Real>(job.softcap);
    Pack<Real, kCount> logits{};
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const std::int64_t key = first + i;
      Real logit = static_cast<Real>(pack.lanes[i]) * static_cast<Real>(job.scale);
      if (cap > 0) logit = cap * std::tanh(logit / cap);
      if (mask != nullptr) logit += static_cast<Real>(mask[key * job.mask_strides[3]]);
      logits.lanes[i] = key >= row.begin && key < row.end ? logit : -INFINITY;
    }
    return logits;
  }

  const AttentionWeights& job;
  AttentionWeights::Row row;
  T* scores;
  const T* mask;
};

// A team takes a row. The first pass keeps a running maximum and sum, so two are enough.
template <class T, int kCount>
__global__ void __launch_bounds__(kBlockThreads)
    weigh_keys(const __grid_constant__ WeighedTensors<T> tensors,
               const __grid_constant__ AttentionWeights job, const __grid_constant__ Teams teams) {
  using Real = Accumulator<T>;
  const auto power = [](Real exponent) {
    return power_of_two(exponent * std::numbers::log2e_v<Real>);
  };
  for_each_seat(teams, [&](const Seat& seat) {
    const std::int64_t number = seat.has_piece ? seat.piece : 0;
    const AttentionWeights::Row row = job.row_at(number, tensors.key_counts);
    const ScoreRow<T, kCount> line{
        job, row, tensors.scores + (number * job.keys),
        tensors.mask == nullptr ? nullptr : tensors.mask + row.mask_start};
    const bool has_sink = tensors.sinks != nullptr && seat.member == 0;
    Real own_largest = has_sink ? tensors.sinks[row.head] : -FLT_MAX;
    Real own_sum = has_sink ? 1 : 0;
    for_each_step(teams, seat, [&](std::int64_t step) {
      const Pack<Real, kCount> logits = line.logits_from(step * kCount);
      const Real before = own_largest;
#pragma unroll
      for (const Real logit : logits.lanes) own_largest = logit > own_largest ? logit : own_largest;
      own_sum *= power(before - own_largest);
#pragma unroll
      for (const Real logit : logits.lanes) own_sum += power(logit - own_largest);
    });
    Real largest[1] = {own_largest};
    across_team(largest, teams.size(), 1, [](Real a, Real b) { return a > b ? a : b; });
    Real sum[1] = {own_sum * power(own_largest - largest[0])};
    across_team(sum, teams.size(), 1, [](Real a, Real b) { return a + b; });
    const Real share = 1 / sum[0];
    for_each_step(teams, seat, [&](std::int64_t step) {
      const Pack<Real, kCount> logits = line.logits_from(step * kCount);
      Pack<T, kCount> weights{};
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        weights.lanes[i] = narrow<T>(power(logits.lanes[i] - largest[0]) * share);
      }
      store(weights, line.scores + (step * kCount));
    });
  });
}

template <class Word>
__global__ void gather_pages(const Word* pages, const std::int32_t* table, Word* output,
                             const __grid_constant__ PageGather job) {
  const std::int64_t words = job.bytes_of_a_run / std::int64_t{sizeof(Word)};
  for_each_item(job.runs * words, [&](std::int64_t item) {
    const std::int64_t run = quotient(item, words);
    output[item] = pages[item + ((job.source_of_run(run, table) - run) * words)];
  });
}

}  // namespace

void CudaDecoderKernels::launch(const AttentionWeights& job, const Binding& binding) const {
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const bool in_packs = job.keys % kLanes<T> == 0;
    const std::int64_t steps = job.keys / (in_packs ? kLanes<T> : 1);
    const Teams teams = Teams::of(job.rows, steps, false, std::max<std::int64_t>(kWarp, steps / 4),
                                  kBlockThreads, 1);
    const WeighedTensors<T> tensors{static_cast<T*>(binding.outputs[0]),
                                    static_cast<const T*>(binding.inputs[0]),
                                    static_cast<const Accumulator<T>*>(binding.inputs[1]),
                                    static_cast<const std::int32_t*>(binding.inputs[2])};
    cuda::launch(in_packs ? weigh_keys<T, kLanes<T>> : weigh_keys<T, 1>, teams.blocks(),
                 kBlockThreads, stream_, tensors, job, teams);
  });
}

void CudaDecoderKernels::launch(const PageGather& job, const Binding& binding) const {
  const auto word_bytes =
      static_cast<int>(std::gcd<std::int64_t>(kVectorBytes, job.bytes_of_a_run));
  visit_word(word_bytes, [&]<class Word>(Word /*type*/) {
    launch_over(job.runs * job.bytes_of_a_run / word_bytes, gather_pages<Word>, stream_,
                static_cast<const Word*>(binding.inputs[0]),
                static_cast<const std::int32_t*>(binding.inputs[1]),
                static_cast<Word*>(binding.outputs[0]), job);
  });
}

}  // namespace layer_bench::cuda
