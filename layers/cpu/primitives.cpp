#include "layers/cpu/primitives.h"

#include <map>
#include <numeric>
#include <set>

#include "layers/ops/activation.h"
#include "layers/ops/channelwise.h"
#include "layers/ops/conv.h"
#include "layers/ops/conv_transpose.h"
#include "layers/ops/dense.h"
#include "layers/ops/elementwise.h"
#include "layers/ops/matmul.h"
#include "layers/ops/normalize.h"
#include "layers/ops/pool.h"
#include "layers/ops/rearrange.h"
#include "layers/ops/row_norm.h"
#include "layers/ops/visit.h"

namespace layer_bench::cpu {
namespace {

constexpr auto kInference = dnnl::prop_kind::forward_inference;

// The caller owns the workspace, so that a launch allocates nothing. The math mode is spelled out
// because an environment variable could otherwise turn fp32 into a narrower type.
dnnl::primitive_attr attributes() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  return attributes;
}

// oneDNN counts the gaps between taps, so that no dilation is 0.
Shape gaps(const Window& window) {
  return window.each([](const WindowAxis& axis) { return axis.dilation - 1; });
}

// Completes the primitive that `describe(bias, attributes)` gives. `channel_mask` has a bit for
// each dimension of the weights that the output's channels span.
Primitive with_weights(const WeightedOp& op, int channel_mask, const auto& describe) {
  Primitive primitive{.inputs = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}};
  dnnl::primitive_attr settings = attributes();
  if (op.has_bias()) primitive.inputs.push_back(DNNL_ARG_BIAS);
  if (op.has_scale()) {
    settings.set_scales_mask(DNNL_ARG_WEIGHTS, channel_mask);
    primitive.inputs.push_back(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS);
    primitive.scales = row_major(op.inputs().back());
  }
  primitive.descriptor =
      describe(op.has_bias() ? row_major(op.inputs()[2]) : Descriptor(), settings);
  return primitive;
}

// oneDNN gives the groups a dimension of their own.
TensorSpec grouped(TensorSpec weights, std::int64_t groups) {
  if (groups == 1) return weights;
  weights.shape[0] /= groups;
  weights.shape.insert(weights.shape.begin(), groups);
  return weights;
}

struct Mapping {
  const dnnl::engine& engine;
  LayoutChoice layout;

  template <class Direction>
  Primitive convolution(const auto& conv, dnnl::algorithm algorithm,
                        const TensorSpec& weights) const {
    const auto data = [&](const TensorSpec& tensor) {
      return layout == LayoutChoice::kAuto ? any_layout(tensor) : image(tensor, layout);
    };
    const Window& window = conv.window();
    return with_weights(
        conv, conv.groups() > 1 ? 3 : 1, [&](const Descriptor& bias, const auto& settings) {
          return typename Direction::primitive_desc(
              engine, kInference, algorithm, data(conv.input()), any_layout(weights), bias,
              data(conv.output()), window.each(&WindowAxis::stride), gaps(window),
              window.each(&WindowAxis::pad_before), window.each(&WindowAxis::pad_after), settings);
        });
  }

  Primitive operator()(const Conv& conv) const {
    return convolution<dnnl::convolution_forward>(conv, dnnl::algorithm::convolution_direct,
                                                  grouped(conv.weights(), conv.groups()));
  }

  // oneDNN has the weights' out channels before their in channels here too.
  Primitive operator()(const ConvTranspose& conv) const {
    TensorSpec weights = grouped(conv.weights(), conv.groups());
    std::vector<int> axes(weights.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    const int first = conv.groups() > 1 ? 1 : 0;
    std::swap(weights.shape[first], weights.shape[first + 1]);
    std::swap(axes[first], axes[first + 1]);
    Primitive primitive = convolution<dnnl::deconvolution_forward>(
        conv, dnnl::algorithm::deconvolution_direct, weights);
    primitive.weight_axes = axes;
    return primitive;
  }

  Primitive operator()(const Dense& dense) const {
    const auto matrix = [&](std::int64_t columns) {
      return row_major({.shape = {dense.rows(), columns}, .dtype = dense.dtype()});
    };
    return with_weights(dense, 1, [&](const Descriptor& bias, const auto& settings) {
      return dnnl::inner_product_forward::primitive_desc(
          engine, kInference, matrix(dense.in_channels()), any_layout(dense.weights()), bias,
          matrix(dense.channels()), settings);
    });
  }

  Primitive operator()(const Matmul& matmul) const {
    const auto operand = [&](std::size_t input) {
      const Matmul::View view = matmul.view_of(input);
      return with_strides({.shape = view.shape, .dtype = matmul.dtype()}, view.strides);
    };
    return {.descriptor = dnnl::matmul::primitive_desc(engine, operand(0), operand(1),
                                                       row_major(matmul.output()), attributes()),
            .inputs = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS},
            .is_plain = true};
  }

  Primitive operator()(const Pool& pool) const {
    const Window& window = pool.window();
    const auto algorithm =
        pool.is_max() ? dnnl::algorithm::pooling_max : dnnl::algorithm::pooling_avg_exclude_padding;
    return {
        .descriptor = dnnl::pooling_forward::primitive_desc(
            engine, kInference, algorithm, image(pool.input(), layout),
            image(pool.output(), layout), window.each(&WindowAxis::stride),
            window.each(&WindowAxis::kernel), gaps(window), window.each(&WindowAxis::pad_before),
            window.each(&WindowAxis::pad_after_rounding_down), attributes()),
        .inputs = {DNNL_ARG_SRC}};
  }

  Primitive operator()(const BatchNorm& norm) const {
    using Flags = dnnl::normalization_flags;
    // oneDNN accepts over three spatial dimensions here, but then leaves most of the output alone.
    TensorSpec tensor = norm.input();
    const Shape& shape = tensor.shape;
    if (shape.size() > 5) tensor.shape = {shape[0], shape[1], product(std::span(shape).subspan(2))};
    const Descriptor data = image(tensor, layout);
    return {
        .descriptor = dnnl::batch_normalization_forward::primitive_desc(
            engine, kInference, data, data, static_cast<float>(norm.epsilon()),
            Flags::use_global_stats | Flags::use_scale | Flags::use_shift, attributes()),
        .inputs = {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT, DNNL_ARG_MEAN, DNNL_ARG_VARIANCE}};
  }

  Primitive operator()(const Bias& bias) const {
    TensorSpec broadcast{.shape = Shape(bias.input().shape.size(), 1), .dtype = bias.dtype()};
    broadcast.shape[1] = bias.input().shape[1];
    const Descriptor data = image(bias.input(), layout);
    return {
        .descriptor = dnnl::binary::primitive_desc(engine, dnnl::algorithm::binary_add, data,
                                                   image(broadcast, layout), data, attributes()),
        .inputs = {DNNL_ARG_SRC_0, DNNL_ARG_SRC_1}};
  }

  Primitive eltwise(const Descriptor& data, dnnl::algorithm algorithm, float alpha = 0,
                    float beta = 0) const {
    return {.descriptor = dnnl::eltwise_forward::primitive_desc(engine, kInference, algorithm, data,
                                                                data, alpha, beta, attributes()),
            .inputs = {DNNL_ARG_SRC}};
  }

  // As for the general kernels, only a tensor of four dimensions is an image.
  Descriptor image_or_plain(const TensorSpec& tensor) const {
    return tensor.shape.size() == 4 ? image(tensor, layout) : row_major(tensor);
  }

  Primitive operator()(const Relu& relu) const {
    return eltwise(image(relu.input(), layout), dnnl::algorithm::eltwise_relu);
  }

  Primitive operator()(const Elementwise& op) const {
    const Descriptor data = image_or_plain(op.input());
    if (op.function() == MapFunction::kExp) return eltwise(data, dnnl::algorithm::eltwise_exp);
    if (op.function() == MapFunction::kSigmoid) {
      return eltwise(data, dnnl::algorithm::eltwise_logistic);
    }
    return eltwise(data, dnnl::algorithm::eltwise_pow, 1, static_cast<float>(op.scalar()));
  }

  Primitive operator()(const Activation& op) const {
    using enum dnnl::algorithm;
    static const std::map<MapFunction, dnnl::algorithm> algorithms{
        {MapFunction::kGelu, eltwise_gelu_erf},
        {MapFunction::kGeluTanh, eltwise_gelu_tanh},
        {MapFunction::kSilu, eltwise_swish},
        {MapFunction::kHardSwish, eltwise_hardswish},
        {MapFunction::kHardSigmoid, eltwise_hardsigmoid},
        {MapFunction::kLeakyRelu, eltwise_relu},
        {MapFunction::kClip, eltwise_clip},
        {MapFunction::kTanh, eltwise_tanh},
        {MapFunction::kSqrt, eltwise_sqrt}};
    std::array<double, 2> constants = op.constants();
    // oneDNN has more general forms of these two.
    if (op.function() == MapFunction::kSilu) constants = {1, 0};
    if (op.function() == MapFunction::kHardSwish) constants = {1.0 / 6, 0.5};
    return eltwise(image_or_plain(op.input()), algorithms.at(op.function()),
                   static_cast<float>(constants[0]), static_cast<float>(constants[1]));
  }

  Primitive operator()(const RowNorm& norm) const {
    using Flags = dnnl::normalization_flags;
    Primitive primitive{.inputs = {DNNL_ARG_SRC, DNNL_ARG_SCALE}, .is_plain = true};
    Flags flags = norm.subtracts_mean() ? Flags::use_scale : Flags::use_scale | Flags::rms_norm;
    if (norm.has_shift()) {
      flags |= Flags::use_shift;
      primitive.inputs.push_back(DNNL_ARG_SHIFT);
    }
    const Descriptor data =
        row_major({.shape = {norm.rows(), norm.length()}, .dtype = norm.dtype()});
    primitive.descriptor = dnnl::layer_normalization_forward::primitive_desc(
        engine, kInference, data, data, static_cast<float>(norm.epsilon()), flags, attributes());
    return primitive;
  }

  Primitive operator()(const Normalize& softmax) const {
    const Descriptor data = image_or_plain(softmax.input());
    return {.descriptor = dnnl::softmax_forward::primitive_desc(
                engine, kInference, dnnl::algorithm::softmax_accurate, data, data,
                static_cast<int>(softmax.axis()), attributes()),
            .inputs = {DNNL_ARG_SRC}};
  }

  // The input, seen in the output's shape through permuted strides, is copied to row-major.
  Primitive operator()(const Transpose& transpose) const {
    const TensorSpec& output = transpose.output();
    Primitive copy = describe_reorder(engine, with_strides(output, transpose.source_strides()),
                                      row_major(output));
    copy.is_plain = true;
    return copy;
  }
};

}  // namespace

bool has_primitive(const Op& op) {
  static const std::set<std::string> names{
      "conv",      "conv_transpose", "dense",    "matmul",   "max_pool", "avg_pool",
      "batchnorm", "bias",           "relu",     "exp",      "sigmoid",  "pow",
      "softmax",   "layer_norm",     "rms_norm", "transpose"};
  if (dynamic_cast<const Activation*>(&op) != nullptr) return op.name() != "erf";
  // It has only slow, portable code to transpose these.
  const bool is_odd_type =
      op.dtype() == DType::kFp16 || op.dtype() == DType::kFp8 || op.dtype() == DType::kFp64;
  return names.contains(op.name()) && (op.name() != "transpose" || !is_odd_type);
}

Primitive describe_primitive(const dnnl::engine& engine, const Op& op, LayoutChoice layout) {
  return visit_op<Conv, ConvTranspose, Dense, Matmul, Pool, BatchNorm, Bias, Relu, Activation,
                  RowNorm, Elementwise, Normalize, Transpose>(
      op, Mapping{.engine = engine, .layout = layout});
}

Primitive describe_reorder(const dnnl::engine& engine, const Descriptor& from,
                           const Descriptor& to) {
  return {.descriptor = dnnl::reorder::primitive_desc(engine, from, engine, to, attributes()),
          .inputs = {DNNL_ARG_FROM}};
}

}  // namespace layer_bench::cpu
