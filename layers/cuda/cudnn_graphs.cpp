#include "layers/cuda/cudnn_graphs.h"

namespace layer_bench::cuda {
namespace {

constexpr std::int64_t kVirtualUid = 200;

cudnnDataType_t data_type_of(DType dtype) {
  switch (dtype) {
    case DType::kFp16:
      return CUDNN_DATA_HALF;
    case DType::kBf16:
      return CUDNN_DATA_BFLOAT16;
    case DType::kFp64:
      return CUDNN_DATA_DOUBLE;
    case DType::kFp32:
    case DType::kTf32:
      break;
  }
  return CUDNN_DATA_FLOAT;
}

cudnnDataType_t compute_type_of(const Op& op) { return data_type_of(accumulator_of(op.dtype())); }

// cuDNN wants two or three spatial dimensions, so a 1-D layer gets a height of 1.
Shape spatial(const Window& window, const auto& member) {
  Shape values = window.each(member);
  if (values.size() == 1) values.insert(values.begin(), std::invoke(member, WindowAxis{}));
  return values;
}

Descriptor tensor(TensorSpec spec, std::int64_t uid, bool channels_last) {
  constexpr std::int64_t kAlignment = 16;
  if (spec.shape.size() == 3) spec.shape.insert(spec.shape.begin() + 2, 1);
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, uid)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, data_type_of(spec.dtype))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, spec.shape)
      .set(CUDNN_ATTR_TENSOR_STRIDES,
           channels_last ? channels_last_strides(spec.shape) : row_major_strides(spec.shape))
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, kAlignment)
      .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, uid == kVirtualUid)
      .finalize();
}

Descriptor convolve(const Conv& conv, bool channels_last, const Descriptor& result) {
  const Window& window = conv.window();
  const Shape strides = spatial(window, &WindowAxis::stride);
  const Descriptor geometry =
      Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, compute_type_of(conv))
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_CROSS_CORRELATION)
          .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, std::int64_t{std::ssize(strides)})
          .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, strides)
          .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, spatial(window, &WindowAxis::dilation))
          .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, spatial(window, &WindowAxis::pad_before))
          .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, spatial(window, &WindowAxis::pad_after))
          .finalize();
  // The group count is implied by the channels of the input and of the weights.
  Descriptor operation(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, geometry)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
           tensor(conv.input(), input_uid(0), channels_last))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
           tensor(conv.weights(), input_uid(1), channels_last))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, result);
  const auto overwrite_output = [&]<class Scale>(Scale one) {
    operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, one)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, Scale{0});
  };
  conv.dtype() == DType::kFp64 ? overwrite_output(1.0) : overwrite_output(1.0F);
  return operation.finalize();
}

Descriptor add_bias(const Conv& conv, bool channels_last, const Descriptor& sums,
                    const Descriptor& result) {
  TensorSpec bias{.shape = Shape(conv.output().shape.size(), 1), .dtype = conv.dtype()};
  bias.shape[1] = conv.output().shape[1];
  const Descriptor addition = Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
                                  .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_POINTWISE_ADD)
                                  .set(CUDNN_ATTR_POINTWISE_MATH_PREC, compute_type_of(conv))
                                  .finalize();
  return Descriptor(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, addition)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, sums)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, tensor(bias, input_uid(2), channels_last))
      .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result)
      .finalize();
}

std::vector<cudnnFraction_t> fractions(const Shape& values) {
  std::vector<cudnnFraction_t> result;
  for (const std::int64_t value : values) result.push_back({.numerator = value, .denominator = 1});
  return result;
}

}  // namespace

Graph conv_graph(const Conv& conv, bool channels_last, bool with_bias) {
  Graph graph{.name = with_bias ? "conv_bias" : "conv",
              .inputs = {image_layout(conv.input(), channels_last),
                         image_layout(conv.weights(), channels_last)},
              .output = image_layout(conv.output(), channels_last),
              .forbids_tensor_cores = conv.dtype() == DType::kFp32};
  const Descriptor output = tensor(conv.output(), kOutputUid, channels_last);
  if (!with_bias) {
    graph.operations = {convolve(conv, channels_last, output)};
    return graph;
  }
  const Descriptor sums =
      tensor({.shape = conv.output().shape, .dtype = accumulator_of(conv.dtype())}, kVirtualUid,
             channels_last);
  graph.operations = {convolve(conv, channels_last, sums),
                      add_bias(conv, channels_last, sums, output)};
  graph.inputs.push_back(plain_layout(conv.inputs()[2]));
  return graph;
}

Graph pool_graph(const Pool& pool, bool channels_last) {
  const auto each = [&](const auto& member) { return fractions(spatial(pool.window(), member)); };
  const auto kernel = each(&WindowAxis::kernel);
  const Descriptor geometry =
      Descriptor(CUDNN_BACKEND_RESAMPLE_DESCRIPTOR)
          .set(CUDNN_ATTR_RESAMPLE_MODE,
               pool.is_max() ? CUDNN_RESAMPLE_MAXPOOL : CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING)
          .set(CUDNN_ATTR_RESAMPLE_PADDING_MODE, pool.is_max() ? CUDNN_NEG_INF_PAD : CUDNN_ZERO_PAD)
          .set(CUDNN_ATTR_RESAMPLE_COMP_TYPE, compute_type_of(pool))
          .set(CUDNN_ATTR_RESAMPLE_SPATIAL_DIMS, std::int64_t{std::ssize(kernel)})
          .set(CUDNN_ATTR_RESAMPLE_WINDOW_DIMS, kernel)
          .set(CUDNN_ATTR_RESAMPLE_STRIDES, each(&WindowAxis::stride))
          .set(CUDNN_ATTR_RESAMPLE_PRE_PADDINGS, each(&WindowAxis::pad_before))
          .set(CUDNN_ATTR_RESAMPLE_POST_PADDINGS, each(&WindowAxis::pad_after_rounding_down))
          .finalize();
  const Descriptor operation = Descriptor(CUDNN_BACKEND_OPERATION_RESAMPLE_FWD_DESCRIPTOR)
                                   .set(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_DESC, geometry)
                                   .set(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_XDESC,
                                        tensor(pool.input(), input_uid(0), channels_last))
                                   .set(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_YDESC,
                                        tensor(pool.output(), kOutputUid, channels_last))
                                   .finalize();
  return {.name = pool.name(),
          .operations = {operation},
          .inputs = {image_layout(pool.input(), channels_last)},
          .output = image_layout(pool.output(), channels_last)};
}

}  // namespace layer_bench::cuda
