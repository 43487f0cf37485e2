// The rotary embedding, gated activations, and the RMS norm of a sum.
#include "layers/cuda/kernels/decoder.h"
#include "layers/cuda/kernels/teams.cuh"

namespace layer_bench::cuda {
namespace {

// The whole block must call it.
template <class Real>
__device__ Real inverse_rms(Real own_squares, const Teams& teams, std::int64_t length,
                            double epsilon) {
  Real squares[1] = {own_squares};
  across_team(squares, teams.size(), 1, [](Real a, Real b) { return a + b; });
  return reciprocal_root((squares[0] / static_cast<Real>(length)) + static_cast<Real>(epsilon));
}

template <class T>
struct RotatedTensors {
  const T* input;
  const T* cosines;
  const T* sines;
  const Accumulator<T>* scales;
  T* outputs[3];
};

template <class T>
__device__ Accumulator<T> norm_factor(const T* input, const Rotation& job, const Teams& teams,
                                      const Seat& seat) {
  using Real = Accumulator<T>;
  if (!job.has_norm) return 1;
  Real squares = 0;
  for (std::int64_t i = seat.member; i < job.features; i += teams.size()) {
    squares += static_cast<Real>(input[i]) * static_cast<Real>(input[i]);
  }
  return inverse_rms(squares, teams, job.features, job.epsilon);
}

// A team takes a vector, and each of its steps two features.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    rotate_vectors(const __grid_constant__ RotatedTensors<T> tensors,
                   const __grid_constant__ Rotation job, const __grid_constant__ Teams teams) {
  using Real = Accumulator<T>;
  for_each_seat(teams, [&](const Seat& seat) {
    const Rotation::Route route = job.route_of(seat.has_piece ? seat.piece : 0);
    const T* input = tensors.input + route.source;
    const Real factor = norm_factor(input, job, teams, seat);
    const auto value_at = [&](std::int64_t i) {
      const auto value = static_cast<Real>(input[i]);
      if (!job.has_norm || route.kind == 2) return value;
      return value * factor * tensors.scales[(route.kind * job.features) + i];
    };
    T* output = tensors.outputs[route.kind] + route.target;
    const std::int64_t pairs = route.kind == 2 ? 0 : job.depth / 2;
    for_each_step(teams, seat, [&](std::int64_t pair) {
      const bool are_apart = pair < pairs && !job.is_interleaved;
      const std::int64_t first = are_apart ? pair : 2 * pair;
      const std::int64_t second = first + (are_apart ? pairs : 1);
      if (pair >= pairs) {
        output[first] = narrow<T>(value_at(first));
        if (second < job.features) output[second] = narrow<T>(value_at(second));
        return;
      }
      const auto cosine = static_cast<Real>(tensors.cosines[route.first_angle + pair]);
      const auto sine = static_cast<Real>(tensors.sines[route.first_angle + pair]);
      const Real x = value_at(first);
      const Real y = value_at(second);
      output[first] = narrow<T>((x * cosine) - (y * sine));
      output[second] = narrow<T>((y * cosine) + (x * sine));
    });
  });
}

template <class T, int kCount>
__global__ void gate_rows(const T* input, T* output, const __grid_constant__ Gating job) {
  using Real = Accumulator<T>;
  for_each_item(job.rows * job.width / kCount, [&](std::int64_t item) {
    const std::int64_t place = item * kCount;
    const T* first = input + place + (quotient(place, job.width) * job.width);
    Pack<T, kCount> pack = load<kCount>(first);
    const Pack<T, kCount> factors = load<kCount>(first + job.width);
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const Real gate = job.gate_of(static_cast<Real>(pack.lanes[i]));
      const Real activated = job.activation == Gated::Activation::kGelu
                                 ? gelu_by_erf(gate)
                                 : gate / (1 + std::exp(job.exponent_of(gate)));
      pack.lanes[i] = narrow<T>(activated * job.factor_of(static_cast<Real>(factors.lanes[i])));
    }
    store(pack, output + place);
  });
}

// A team takes a row. Its second pass finds the inputs in the caches.
template <class T, int kCount>
__global__ void __launch_bounds__(kBlockThreads)
    add_and_normalize(const T* input, const T* residual, const Accumulator<T>* scales, T* output,
                      T* sum, const __grid_constant__ ResidualNorm job,
                      const __grid_constant__ Teams teams) {
  using Real = Accumulator<T>;
  for_each_seat(teams, [&](const Seat& seat) {
    // Stores what `finish(column, sum)` gives for each column.
    const auto write = [&](T* target, const auto& finish) {
      for_each_step(teams, seat, [&](std::int64_t step) {
        const std::int64_t place = (seat.piece * job.length) + (step * kCount);
        Pack<T, kCount> pack = load<kCount>(input + place);
        const Pack<T, kCount> other = load<kCount>(residual + place);
#pragma unroll
        for (int i = 0; i < kCount; ++i) {
          const Real value = static_cast<Real>(pack.lanes[i]) + static_cast<Real>(other.lanes[i]);
          pack.lanes[i] = narrow<T>(finish((step * kCount) + i, value));
        }
        store(pack, target + place);
      });
    };
    Real squares = 0;
    write(sum, [&](std::int64_t /*column*/, Real value) {
      squares += value * value;
      return value;
    });
    const Real factor = inverse_rms(squares, teams, job.length, job.epsilon);
    write(output, [&](std::int64_t column, Real value) { return value * factor * scales[column]; });
  });
}

}  // namespace

void CudaDecoderKernels::launch(const Rotation& job, const Binding& binding) const {
  const Teams teams =
      Teams::of(job.vectors, divide_rounding_up(job.features, 2), false, kWarp, kWarp, 1);
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    RotatedTensors<T> tensors{
        static_cast<const T*>(binding.inputs[Rotary::kData]),
        static_cast<const T*>(binding.inputs[Rotary::kCosines]),
        static_cast<const T*>(binding.inputs[Rotary::kSines]),
        job.has_norm ? static_cast<const Accumulator<T>*>(binding.inputs[Rotary::kScales])
                     : nullptr,
        {}};
    for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
      tensors.outputs[i] = static_cast<T*>(binding.outputs[i]);
    }
    cuda::launch(rotate_vectors<T>, teams.blocks(), kBlockThreads, stream_, tensors, job, teams);
  });
}

void CudaDecoderKernels::launch(const Gating& job, const Binding& binding) const {
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const bool in_packs = job.width % kLanes<T> == 0;
    launch_over(job.rows * job.width / (in_packs ? kLanes<T> : 1),
                in_packs ? gate_rows<T, kLanes<T>> : gate_rows<T, 1>, stream_,
                static_cast<const T*>(binding.inputs[0]), static_cast<T*>(binding.outputs[0]), job);
  });
}

void CudaDecoderKernels::launch(const ResidualNorm& job, const Binding& binding) const {
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const bool in_packs = job.length % kLanes<T> == 0;
    const std::int64_t steps = job.length / (in_packs ? kLanes<T> : 1);
    const Teams teams = Teams::of(job.rows, steps, false, std::max<std::int64_t>(kWarp, steps / 4),
                                  kBlockThreads, 1);
    cuda::launch(in_packs ? add_and_normalize<T, kLanes<T>> : add_and_normalize<T, 1>,
                 teams.blocks(), kBlockThreads, stream_, static_cast<const T*>(binding.inputs[0]),
                 static_cast<const T*>(binding.inputs[1]),
                 static_cast<const Accumulator<T>*>(binding.inputs[2]),
                 static_cast<T*>(binding.outputs[0]), static_cast<T*>(binding.outputs[1]), job,
                 teams);
  });
}

}  // namespace layer_bench::cuda
