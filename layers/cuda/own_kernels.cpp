#include "layers/cuda/own_kernels.h"

#include <algorithm>

#include "layers/cuda/kernels/decoder.h"
#include "layers/cuda/kernels/kernels.h"
#include "layers/kernels/composites.h"
#include "layers/kernels/portable.h"
#include "layers/kernels/unfused_attention.h"

namespace layer_bench::cuda {
namespace {

Candidate candidate_of(const std::string& name, const Layout& input, const Layout& output,
                       std::function<void(const Binding&)> launch) {
  return {.kernels = {"layer_bench:" + name},
          .is_own = true,
          .inputs = {input},
          .outputs = {output},
          .bind = [launch = std::move(launch)](const Binding& binding) -> Kernel {
            return [=] { launch(binding); };
          }};
}

ChannelMap channel_map(const TensorSpec& tensor, bool channels_last) {
  return {.dtype = tensor.dtype,
          .elements = tensor.elements(),
          .channels = tensor.shape[1],
          .channel_stride = image_strides(tensor.shape, channels_last)[1]};
}

std::function<void(const Binding&)> launcher_of(const LineNormalization& job, cudaStream_t stream) {
  return [job, stream](const Binding& binding) { launch_normalization(job, binding, stream); };
}

Reduction global_pool_of(const Pool& pool, bool channels_last) {
  const Shape& shape = pool.input().shape;
  const Shape strides = image_strides(shape, channels_last);
  return {.dtype = pool.dtype(),
          .function = pool.is_max() ? ReduceFunction::kMax : ReduceFunction::kMean,
          .kept = strided_copy_of(pool.dtype(), {shape[0], shape[1]}, {strides[0], strides[1]}),
          .reduced = strided_copy_of(pool.dtype(), {shape.begin() + 2, shape.end()},
                                     {strides.begin() + 2, strides.end()})};
}

}  // namespace

Candidate OwnKernels::over_images(const Op& op, std::function<void(const Binding&)> launch) const {
  Candidate candidate = candidate_of(op.name(), image_layout(op.input(), channels_last_),
                                     image_layout(op.output(), channels_last_), std::move(launch));
  for (std::size_t i = 1; i < op.inputs().size(); ++i) {
    candidate.inputs.push_back(plain_layout(op.inputs()[i]));
  }
  return candidate;
}

Candidate OwnKernels::operator()(const Relu& relu) const {
  return over_images(relu, [dtype = relu.dtype(), elements = relu.input().elements(),
                            stream = stream_](const Binding& binding) {
    launch_relu(dtype, elements, binding.inputs[0], binding.outputs[0], stream);
  });
}

Candidate OwnKernels::operator()(const Bias& bias) const {
  return over_images(bias, [map = channel_map(bias.input(), channels_last_),
                            stream = stream_](const Binding& binding) {
    launch_bias(map, binding.inputs[0], binding.inputs[1], binding.outputs[0], stream);
  });
}

Candidate OwnKernels::operator()(const BatchNorm& norm) const {
  return over_images(norm, [map = channel_map(norm.input(), channels_last_),
                            epsilon = norm.epsilon(), stream = stream_](const Binding& binding) {
    const Normalization values{.scale = binding.inputs[BatchNorm::kScale],
                               .shift = binding.inputs[BatchNorm::kShift],
                               .mean = binding.inputs[BatchNorm::kMean],
                               .variance = binding.inputs[BatchNorm::kVariance],
                               .epsilon = epsilon};
    launch_batchnorm(map, binding.inputs[BatchNorm::kData], values, binding.outputs[0], stream);
  });
}

Candidate OwnKernels::operator()(const RowNorm& norm) const {
  const LineNormalization job{
      .dtype = norm.dtype(),
      .statistic = norm.subtracts_mean() ? LineStatistic::kVariance : LineStatistic::kMeanSquare,
      .epsilon = norm.epsilon(),
      .outer = norm.rows(),
      .length = norm.length(),
      .affine = AffineStep::kByColumn};
  const Layout plain = plain_layout(norm.input());
  Candidate candidate = candidate_of(norm.name(), plain, plain, launcher_of(job, stream_));
  candidate.inputs.resize(norm.inputs().size(), plain_layout(norm.inputs()[1]));
  candidate.workspace_bytes = workspace_bytes_of(job);
  return candidate;
}

// A line is one channel of one image.
Candidate OwnKernels::operator()(const GroupNorm& norm) const {
  const std::int64_t images = norm.input().shape[0];
  const std::int64_t channels = norm.input().shape[1];
  const LineNormalization job{.dtype = norm.dtype(),
                              .statistic = LineStatistic::kVariance,
                              .epsilon = norm.epsilon(),
                              .outer = channels_last_ ? images : images * channels,
                              .length = norm.input().elements() / images / channels,
                              .inner = channels_last_ ? channels : 1,
                              .lines_of_a_group = channels / norm.groups(),
                              .affine = AffineStep::kByChannel,
                              .channels = channels};
  Candidate candidate = over_images(norm, launcher_of(job, stream_));
  candidate.workspace_bytes = workspace_bytes_of(job);
  return candidate;
}

Candidate OwnKernels::operator()(const Lrn& lrn) const {
  const LocalResponse job{.map = channel_map(lrn.input(), channels_last_),
                          .size = lrn.size(),
                          .alpha = lrn.alpha(),
                          .beta = lrn.beta(),
                          .offset = lrn.offset()};
  return over_images(lrn, [job, stream = stream_](const Binding& binding) {
    launch_lrn(job, binding.inputs[0], binding.outputs[0], stream);
  });
}

Candidate OwnKernels::operator()(const Pool& pool) const {
  // The pooling kernel gives each window one thread, and a global pool has few windows.
  if (pool.is_global()) {
    Candidate candidate = over_images(
        pool, [job = global_pool_of(pool, channels_last_), stream = stream_](
                  const Binding& binding) { CudaKernels(stream).launch(job, binding); });
    candidate.workspace_bytes = Reduction::kWorkspaceBytes;
    return candidate;
  }
  const Shape& shape = pool.input().shape;
  Pooling pooling{.dtype = pool.dtype(),
                  .is_max = pool.is_max(),
                  .counts_pad = pool.counts_pad(),
                  .planes = channels_last_ ? shape[0] : shape[0] * shape[1],
                  .depth = channels_last_ ? shape[1] : 1};
  std::ranges::copy(pool.window().axes(), pooling.axes);
  return over_images(pool, [pooling, stream = stream_](const Binding& binding) {
    launch_pooling(pooling, binding.inputs[0], binding.outputs[0], stream);
  });
}

Candidate OwnKernels::operator()(const Op& op) const {
  if (auto candidate = plan_decoder_op(op, std::make_shared<CudaDecoderKernels>(stream_))) {
    return *candidate;
  }
  return plan_general(op, channels_last_, std::make_shared<CudaKernels>(stream_));
}

Candidate OwnKernels::unfused(const Attention& attention, const Planner& planner) const {
  constexpr std::int64_t kMostScoreBytes = 256 << 20;
  return plan_unfused_attention(attention, planner, std::make_shared<CudaDecoderKernels>(stream_),
                                kMostScoreBytes);
}

Layout OwnKernels::layout_after(const std::string& name,
                                const std::vector<std::shared_ptr<const Op>>& copies) const {
  std::vector<Einsum::Step> steps;
  for (const auto& copy : copies) steps.push_back({copy, {steps.size()}});
  return packed_layout(
      name, copies.back()->output().bytes(),
      plan_steps(*copies.front(), steps, [this](const Op& copy) { return (*this)(copy); }));
}

std::vector<Candidate> OwnKernels::after_identity(const Reduction& job,
                                                  std::vector<Candidate> candidates) const {
  const Map fill{.dtype = job.dtype,
                 .function = MapFunction::kFill,
                 .scalars = {reduce_identity<double>(job.function), 0},
                 .elements = job.kept.elements()};
  for (Candidate& candidate : candidates) {
    candidate.kernels.emplace_back("layer_bench:map");
    candidate.bind = [fill, stream = stream_, bind = candidate.bind](const Binding& binding) {
      return Kernel([=, reduce = bind(binding)] {
        CudaKernels(stream).launch(fill, binding);
        reduce();
      });
    };
  }
  return candidates;
}

Candidate OwnKernels::reorder(const TensorSpec& tensor, const Layout& from,
                              const Layout& to) const {
  return plan_general_reorder(tensor, from, to, std::make_shared<CudaKernels>(stream_));
}

}  // namespace layer_bench::cuda
