#include "layers/cuda/cudnn_graphs.h"

#include <algorithm>
#include <map>
#include <optional>

#include "layers/ops/elementwise.h"
#include "support/errors.h"

namespace layer_bench::cuda {
namespace {

cudnnDataType_t compute_type_of(const Op& op) { return data_type_of(accumulator_of(op.dtype())); }

// cuDNN wants two or three spatial dimensions, so a 1-D layer gets a height of 1.
Shape spatial(const Window& window, const auto& member) {
  Shape values = window.each(member);
  if (values.size() == 1) values.insert(values.begin(), std::invoke(member, WindowAxis{}));
  return values;
}

Descriptor tensor(TensorSpec spec, std::int64_t uid, bool channels_last) {
  if (spec.shape.size() == 3) spec.shape.insert(spec.shape.begin() + 2, 1);
  return tensor_descriptor(uid, data_type_of(spec.dtype), spec.shape,
                           image_strides(spec.shape, channels_last));
}

Descriptor geometry_of(const Op& op, const Window& window) {
  const Shape strides = spatial(window, &WindowAxis::stride);
  // The group count is implied by the channels of the input and of the weights.
  return Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE,
           op.dtype() == DType::kInt8 ? CUDNN_DATA_INT32 : compute_type_of(op))
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, std::int64_t{std::ssize(strides)})
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, strides)
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, spatial(window, &WindowAxis::dilation))
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, spatial(window, &WindowAxis::pad_before))
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, spatial(window, &WindowAxis::pad_after))
      .finalize();
}

// What forward and backward convolutions call the same things.
struct ConvolutionNames {
  cudnnBackendDescriptorType_t operation;
  cudnnBackendAttributeName_t geometry, first, second, output, alpha, beta;
};

constexpr ConvolutionNames kForward{CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                                    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA};
constexpr ConvolutionNames kBackward{CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                                     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
                                     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
                                     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                                     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                                     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
                                     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA};

constexpr ConvolutionNames kBackwardWeights{
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA};

// A graph of the convolution alone, of the op's first two inputs.
Graph convolve(const ConvolutionNames& names, const Op& conv, const Window& window,
               bool channels_last, const Descriptor& result) {
  Descriptor operation(names.operation);
  operation.set(names.geometry, geometry_of(conv, window))
      .set(names.first, tensor(conv.input(), input_uid(0), channels_last))
      .set(names.second, tensor(conv.inputs()[1], input_uid(1), channels_last))
      .set(names.output, result);
  const auto overwrite_output = [&]<class Scale>(Scale one) {
    operation.set(names.alpha, one).set(names.beta, Scale{0});
  };
  conv.dtype() == DType::kFp64 ? overwrite_output(1.0) : overwrite_output(1.0F);
  return {.name = conv.name(),
          .operations = {operation.finalize()},
          .inputs = {image_layout(conv.input(), channels_last),
                     image_layout(conv.inputs()[1], channels_last)},
          .output = image_layout(conv.output(), channels_last),
          .forbids_tensor_cores = conv.dtype() == DType::kFp32};
}

// One of the operations that follow a convolution's sum.
struct Pointwise {
  std::string name;
  Descriptor function;
  std::optional<Descriptor> operand;
};

Descriptor function_of(cudnnPointwiseMode_t mode, const Op& op) {
  return pointwise_function(mode, compute_type_of(op));
}

// With one of the convolution's inputs that has a value for each channel.
Pointwise per_channel(const std::string& name, cudnnPointwiseMode_t mode, const Conv& conv,
                      std::size_t input, bool channels_last) {
  TensorSpec values{.shape = Shape(conv.output().shape.size(), 1),
                    .dtype = conv.inputs()[input].dtype};
  values.shape[1] = conv.output().shape[1];
  return {name, function_of(mode, conv), tensor(values, input_uid(input), channels_last)};
}

Pointwise activation(const Op& op) {
  static const std::map<std::string, cudnnPointwiseMode_t> modes{
      {"relu", CUDNN_POINTWISE_RELU_FWD},
      {"leaky_relu", CUDNN_POINTWISE_RELU_FWD},
      {"clip", CUDNN_POINTWISE_RELU_FWD},
      {"gelu", CUDNN_POINTWISE_GELU_FWD},
      {"gelu_tanh", CUDNN_POINTWISE_GELU_APPROX_TANH_FWD},
      {"silu", CUDNN_POINTWISE_SWISH_FWD},
      {"tanh", CUDNN_POINTWISE_TANH_FWD},
      {"sigmoid", CUDNN_POINTWISE_SIGMOID_FWD}};
  if (!modes.contains(op.name())) throw Unsupported("cuDNN has no " + op.name());
  Descriptor function = function_of(modes.at(op.name()), op);
  if (const auto* with_constants = dynamic_cast<const Elementwise*>(&op)) {
    const auto [first, second] = with_constants->constants();
    if (op.name() == "leaky_relu") function.set(CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP_SLOPE, first);
    if (op.name() == "clip") {
      function.set(CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP, first)
          .set(CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP, second);
    }
  }
  return {.name = op.name(), .function = function};
}

std::vector<Pointwise> own_steps(const Conv& conv, bool channels_last, bool with_bias) {
  std::vector<Pointwise> steps;
  if (conv.has_scale()) {
    steps.push_back(
        per_channel("scale", CUDNN_POINTWISE_MUL, conv, conv.inputs().size() - 1, channels_last));
  }
  if (with_bias) steps.push_back(per_channel("bias", CUDNN_POINTWISE_ADD, conv, 2, channels_last));
  return steps;
}

Graph convolve_and_then(const Conv& conv, std::vector<Pointwise> steps, DType output_dtype,
                        bool channels_last) {
  std::vector<Descriptor> results;
  while (results.size() < steps.size()) {
    results.push_back(tensor({.shape = conv.output().shape, .dtype = accumulator_of(conv.dtype())},
                             kFirstVirtualUid + std::ssize(results), channels_last));
  }
  results.push_back(tensor({conv.output().shape, output_dtype}, kOutputUid, channels_last));

  Graph graph = convolve(kForward, conv, conv.window(), channels_last, results.front());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::vector<Descriptor> operands{results[i]};
    if (const auto& operand = steps[i].operand) operands.push_back(*operand);
    graph.operations.push_back(pointwise_operation(steps[i].function, operands, results[i + 1]));
    graph.name += "_" + steps[i].name;
  }
  return graph;
}

// `inputs` counts those of the convolution that the graph reads.
Graph conv_with_steps(const Conv& conv, std::size_t inputs, std::vector<Pointwise> steps,
                      bool channels_last) {
  Graph graph = convolve_and_then(conv, std::move(steps), conv.output().dtype, channels_last);
  for (std::size_t i = 2; i < inputs; ++i) graph.inputs.push_back(plain_layout(conv.inputs()[i]));
  return graph;
}

std::vector<cudnnFraction_t> fractions(const Shape& values) {
  std::vector<cudnnFraction_t> result;
  for (const std::int64_t value : values) result.push_back({.numerator = value, .denominator = 1});
  return result;
}

}  // namespace

cudnnDataType_t data_type_of(DType dtype) {
  switch (dtype) {
    case DType::kFp16:
      return CUDNN_DATA_HALF;
    case DType::kBf16:
      return CUDNN_DATA_BFLOAT16;
    case DType::kFp64:
      return CUDNN_DATA_DOUBLE;
    case DType::kInt8:
      return CUDNN_DATA_INT8;
    case DType::kFp8:
      return CUDNN_DATA_FP8_E4M3;
    case DType::kInt32:
      return CUDNN_DATA_INT32;
    case DType::kInt64:
      return CUDNN_DATA_INT64;
    case DType::kFp32:
    case DType::kTf32:
      break;
  }
  return CUDNN_DATA_FLOAT;
}

Descriptor tensor_descriptor(std::int64_t uid, cudnnDataType_t type, const Shape& shape,
                             const Shape& strides) {
  constexpr std::int64_t kAlignment = 16;
  Descriptor tensor(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  tensor.set(CUDNN_ATTR_TENSOR_UNIQUE_ID, uid)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, type)
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, shape)
      .set(CUDNN_ATTR_TENSOR_STRIDES, strides)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, kAlignment)
      .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, uid >= kFirstVirtualUid)
      .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, uid >= kFirstScalarUid && uid < kFirstVirtualUid);
  return tensor.finalize();
}

Descriptor pointwise_function(cudnnPointwiseMode_t mode, cudnnDataType_t precision) {
  return Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
      .set(CUDNN_ATTR_POINTWISE_MODE, mode)
      .set(CUDNN_ATTR_POINTWISE_MATH_PREC, precision);
}

Descriptor pointwise_operation(Descriptor function, const std::vector<Descriptor>& operands,
                               const Descriptor& result) {
  constexpr std::array kOperands{CUDNN_ATTR_OPERATION_POINTWISE_XDESC,
                                 CUDNN_ATTR_OPERATION_POINTWISE_BDESC,
                                 CUDNN_ATTR_OPERATION_POINTWISE_TDESC};
  Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, function.finalize())
      .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result);
  for (std::size_t i = 0; i < operands.size(); ++i) operation.set(kOperands.at(i), operands[i]);
  return operation.finalize();
}

Descriptor matmul_operation(const Descriptor& left, const Descriptor& right,
                            const Descriptor& result) {
  const Descriptor product = Descriptor(CUDNN_BACKEND_MATMUL_DESCRIPTOR)
                                 .set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_DATA_FLOAT)
                                 .finalize();
  return Descriptor(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_MATMUL_DESC, product)
      .set(CUDNN_ATTR_OPERATION_MATMUL_ADESC, left)
      .set(CUDNN_ATTR_OPERATION_MATMUL_BDESC, right)
      .set(CUDNN_ATTR_OPERATION_MATMUL_CDESC, result);
}

Descriptor reduction_operation(cudnnReduceTensorOp_t how, const Descriptor& values,
                               const Descriptor& result) {
  const Descriptor reduction = Descriptor(CUDNN_BACKEND_REDUCTION_DESCRIPTOR)
                                   .set(CUDNN_ATTR_REDUCTION_OPERATOR, how)
                                   .set(CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_DATA_FLOAT)
                                   .finalize();
  return Descriptor(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_REDUCTION_DESC, reduction)
      .set(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, values)
      .set(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result)
      .finalize();
}

Graph conv_graph(const Conv& conv, bool channels_last, bool with_bias) {
  const std::vector<Pointwise> steps = own_steps(conv, channels_last, with_bias);
  return conv_with_steps(conv, 2 + steps.size(), steps, channels_last);
}

Graph fused_conv_graph(const Conv& conv, const Fused::Steps& then, bool channels_last) {
  std::vector<Pointwise> steps = own_steps(conv, channels_last, conv.has_bias());
  const std::size_t inputs = conv.inputs().size();
  for (const auto& step : then) {
    steps.push_back(adds_residual(*step)
                        ? Pointwise{"add", function_of(CUDNN_POINTWISE_ADD, conv),
                                    tensor(conv.output(), input_uid(inputs), channels_last)}
                        : activation(*step));
  }
  // The precompiled engines, which alone serve NCHW, want the residual before the bias.
  if (steps.size() > 1 && steps[0].name == "bias" && steps[1].name == "add") {
    std::swap(steps[0], steps[1]);
  }
  Graph graph = conv_with_steps(conv, inputs, steps, channels_last);
  if (std::ranges::count(steps, "add", &Pointwise::name) != 0) graph.inputs.push_back(graph.output);
  return graph;
}

Graph product_graph(const Op& op, const GemmProblem& product) {
  if (product.calls * product.matrices_a_call > 1) {
    throw Unsupported("a convolution cannot stand in for a batch of products");
  }
  const Conv conv({.shape = {product.rows, product.depth, 1, 1}, .dtype = product.dtype},
                  Attributes({{"channels", product.columns}, {"kernel", 1}}));
  std::vector<Pointwise> steps;
  const auto add_step = [&](const char* name, cudnnPointwiseMode_t mode, std::size_t input,
                            std::size_t axis) {
    TensorSpec values{.shape = {1, 1, 1, 1}, .dtype = op.inputs()[input].dtype};
    values.shape[axis] = op.inputs()[input].elements();
    steps.push_back({name, function_of(mode, conv), tensor(values, input_uid(input), true)});
  };
  const std::size_t last = op.inputs().size() - 1;
  if (product.scales) add_step("scale", CUDNN_POINTWISE_MUL, last, 1);
  if (product.scales == Scales::kRow) add_step("scale", CUDNN_POINTWISE_MUL, last - 1, 0);
  if (product.has_bias) add_step("bias", CUDNN_POINTWISE_ADD, WeightedOp::kBias, 1);
  Graph graph = convolve_and_then(conv, steps, product.output_dtype, true);
  graph.inputs = product.layouts_for(op);
  graph.output = plain_layout(op.output());
  return graph;
}

Graph conv_transpose_graph(const ConvTranspose& conv, bool channels_last) {
  return convolve(kBackward, conv, conv.window(), channels_last,
                  tensor(conv.output(), kOutputUid, channels_last));
}

Graph conv_gradient_graph(const ConvGradient& gradient, bool channels_last) {
  Graph graph = convolve(gradient.is_of_data() ? kBackward : kBackwardWeights, gradient,
                         gradient.forward().window(), channels_last,
                         tensor(gradient.output(), kOutputUid, channels_last));
  graph.name += gradient.is_of_data() ? "_backward_data" : "_backward_weights";
  return graph;
}

Graph pool_graph(const Pool& pool, bool channels_last) {
  const auto each = [&](const auto& member) { return fractions(spatial(pool.window(), member)); };
  const auto kernel = each(&WindowAxis::kernel);
  const auto average = pool.counts_pad() ? CUDNN_RESAMPLE_AVGPOOL_INCLUDE_PADDING
                                         : CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING;
  const Descriptor geometry =
      Descriptor(CUDNN_BACKEND_RESAMPLE_DESCRIPTOR)
          .set(CUDNN_ATTR_RESAMPLE_MODE, pool.is_max() ? CUDNN_RESAMPLE_MAXPOOL : average)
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
