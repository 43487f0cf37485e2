#include "layers/cpu/primitives.h"

#include "layers/ops/activation.h"
#include "layers/ops/channelwise.h"
#include "layers/ops/conv.h"
#include "layers/ops/dense.h"
#include "layers/ops/pool.h"
#include "layers/ops/rearrange.h"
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

std::vector<int> weighted_inputs(bool has_bias) {
  std::vector<int> inputs{DNNL_ARG_SRC, DNNL_ARG_WEIGHTS};
  if (has_bias) inputs.push_back(DNNL_ARG_BIAS);
  return inputs;
}

struct Mapping {
  const dnnl::engine& engine;
  LayoutChoice layout;

  Primitive operator()(const Conv& conv) const {
    const auto data = [&](const TensorSpec& tensor) {
      return layout == LayoutChoice::kAuto ? any_layout(tensor) : image(tensor, layout);
    };
    TensorSpec weights = conv.weights();
    if (conv.groups() > 1) {
      weights.shape[0] /= conv.groups();
      weights.shape.insert(weights.shape.begin(), conv.groups());
    }
    const Window& window = conv.window();
    return {.descriptor = dnnl::convolution_forward::primitive_desc(
                engine, kInference, dnnl::algorithm::convolution_direct, data(conv.input()),
                any_layout(weights), conv.has_bias() ? row_major(conv.inputs()[2]) : Descriptor(),
                data(conv.output()), window.each(&WindowAxis::stride), gaps(window),
                window.each(&WindowAxis::pad_before), window.each(&WindowAxis::pad_after),
                attributes()),
            .inputs = weighted_inputs(conv.has_bias())};
  }

  Primitive operator()(const Dense& dense) const {
    const auto matrix = [&](std::int64_t columns) {
      return row_major({.shape = {dense.rows(), columns}, .dtype = dense.dtype()});
    };
    return {.descriptor = dnnl::inner_product_forward::primitive_desc(
                engine, kInference, matrix(dense.in_channels()), any_layout(dense.inputs()[1]),
                dense.has_bias() ? row_major(dense.inputs()[2]) : Descriptor(),
                matrix(dense.channels()), attributes()),
            .inputs = weighted_inputs(dense.has_bias())};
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

  Primitive operator()(const Relu& relu) const {
    const Descriptor data = image(relu.input(), layout);
    return {.descriptor = dnnl::eltwise_forward::primitive_desc(
                engine, kInference, dnnl::algorithm::eltwise_relu, data, data, 0.0F, attributes()),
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

Primitive describe_primitive(const dnnl::engine& engine, const Op& op, LayoutChoice layout) {
  return visit_op<Conv, Dense, Pool, BatchNorm, Bias, Relu, Transpose>(
      op, Mapping{.engine = engine, .layout = layout});
}

Primitive describe_reorder(const dnnl::engine& engine, const Descriptor& from,
                           const Descriptor& to) {
  return {.descriptor = dnnl::reorder::primitive_desc(engine, from, engine, to, attributes()),
          .inputs = {DNNL_ARG_FROM}};
}

}  // namespace layer_bench::cpu
