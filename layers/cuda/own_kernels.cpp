#include "layers/cuda/own_kernels.h"

#include <algorithm>

#include "layers/cuda/kernels/kernels.h"

namespace layer_bench::cuda {
namespace {

Candidate candidate_of(const std::string& name, const Layout& input, const Layout& output,
                       std::function<void(const Binding&)> launch) {
  return {.kernels = {"layer_bench:" + name},
          .inputs = {input},
          .outputs = {output},
          .bind = [launch = std::move(launch)](const Binding& binding) -> Kernel {
            return [=] { launch(binding); };
          }};
}

Shape strides_of(const Shape& shape, bool channels_last) {
  return channels_last ? channels_last_strides(shape) : row_major_strides(shape);
}

ChannelMap channel_map(const TensorSpec& tensor, bool channels_last) {
  return {.dtype = tensor.dtype,
          .elements = tensor.elements(),
          .channels = tensor.shape[1],
          .channel_stride = strides_of(tensor.shape, channels_last)[1]};
}

// Drops dimensions of 1, and joins those that follow each other in the source too.
Gather simplified_gather(DType dtype, const Shape& shape, const Shape& source_strides) {
  Gather gather{.element_bytes = static_cast<int>(bytes_per_element(dtype))};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool continues_last =
        gather.rank > 0 && gather.strides[gather.rank - 1] == source_strides[axis] * shape[axis];
    if (!continues_last) gather.sizes[gather.rank++] = 1;
    gather.sizes[gather.rank - 1] *= shape[axis];
    gather.strides[gather.rank - 1] = source_strides[axis];
  }
  if (gather.rank == 0)
    return {.element_bytes = gather.element_bytes, .rank = 1, .sizes = {1}, .strides = {1}};
  return gather;
}

Candidate gather_candidate(const std::string& name, const Gather& gather, const Layout& from,
                           const Layout& to, cudaStream_t stream) {
  return candidate_of(name, from, to, [=](const Binding& binding) {
    launch_gather(gather, binding.inputs[0], binding.outputs[0], stream);
  });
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

Candidate OwnKernels::operator()(const Pool& pool) const {
  const Shape& shape = pool.input().shape;
  Pooling pooling{.dtype = pool.dtype(),
                  .is_max = pool.is_max(),
                  .planes = channels_last_ ? shape[0] : shape[0] * shape[1],
                  .depth = channels_last_ ? shape[1] : 1};
  std::ranges::transform(pool.window().axes(), pooling.axes, [](const WindowAxis& axis) {
    return PoolingAxis{.input = axis.input,
                       .output = axis.output,
                       .kernel = axis.kernel,
                       .stride = axis.stride,
                       .pad = axis.pad_before};
  });
  return over_images(pool, [pooling, stream = stream_](const Binding& binding) {
    launch_pooling(pooling, binding.inputs[0], binding.outputs[0], stream);
  });
}

Candidate OwnKernels::operator()(const Transpose& transpose) const {
  const TensorSpec& output = transpose.output();
  return gather_candidate("transpose",
                          simplified_gather(output.dtype, output.shape, transpose.source_strides()),
                          plain_layout(transpose.input()), plain_layout(output), stream_);
}

Candidate OwnKernels::reorder(const TensorSpec& tensor, const Layout& from,
                              const Layout& to) const {
  Shape shape = tensor.shape;
  Shape source_strides = strides_of(shape, !from.is_row_major);
  if (!to.is_row_major) {  // walk the destination in its own order, channels last
    std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
    std::rotate(source_strides.begin() + 1, source_strides.begin() + 2, source_strides.end());
  }
  return gather_candidate("reorder", simplified_gather(tensor.dtype, shape, source_strides), from,
                          to, stream_);
}

}  // namespace layer_bench::cuda
