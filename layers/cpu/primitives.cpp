#include "layers/cpu/primitives.h"

#include <numeric>
#include <utility>

#include "layers/ops/visit.h"

namespace layer_bench::cpu {
namespace {

using Choice = std::optional<Primitive>;

constexpr auto kInference = dnnl::prop_kind::forward_inference;

// oneDNN counts the gaps between taps, so that no dilation is 0.
Shape gaps(const Window& window) {
  return window.each([](const WindowAxis& axis) { return axis.dilation - 1; });
}

// Gives the primitive the op's scales. `channel_mask` has a bit for each dimension of the weights
// that the output's channels span. The rows' scales are a post-op, since few of oneDNN's kernels
// take them as the source's.
void add_scales(const Op& op, const ProductForm& form, int channel_mask, const Shape& output_shape,
                dnnl::primitive_attr& settings, dnnl::post_ops& steps, Primitive& primitive) {
  if (form.scales() == Scales::kRow) {
    TensorSpec by_row{.shape = output_shape};
    by_row.shape.back() = 1;
    primitive.inputs.push_back(DNNL_ARG_ATTR_MULTIPLE_POST_OP(steps.len()) | DNNL_ARG_SRC_1);
    steps.append_binary(dnnl::algorithm::binary_mul, row_major(by_row));
  }
  if (!form.scales()) return;
  settings.set_scales_mask(DNNL_ARG_WEIGHTS, form.scales() == Scales::kTensor ? 0 : channel_mask);
  primitive.inputs.push_back(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS);
  primitive.scales = row_major(op.inputs().back());
}

// Completes the primitive that `describe(bias, attributes)` gives.
Primitive with_weights(const WeightedOp& op, dnnl::post_ops steps, int channel_mask,
                       const auto& describe) {
  Primitive primitive{.inputs = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}};
  dnnl::primitive_attr settings = attributes();
  if (op.has_bias()) primitive.inputs.push_back(DNNL_ARG_BIAS);
  const std::int64_t channels = op.output().shape[op.channel_axis()];
  add_scales(op, op.form(), channel_mask, {op.output().elements() / channels, channels}, settings,
             steps, primitive);
  Descriptor bias = op.has_bias() ? row_major(op.inputs()[WeightedOp::kBias]) : Descriptor();
  // oneDNN's own bias would come before the rows' scales.
  if (op.has_bias() && op.form().scales() == Scales::kRow) {
    primitive.inputs[WeightedOp::kBias] =
        DNNL_ARG_ATTR_MULTIPLE_POST_OP(steps.len()) | DNNL_ARG_SRC_1;
    steps.append_binary(dnnl::algorithm::binary_add,
                        std::exchange(bias, Descriptor()).reshape({1, channels}));
  }
  settings.set_post_ops(steps);
  primitive.descriptor = describe(bias, settings);
  return primitive;
}

// oneDNN gives the groups a dimension of their own.
TensorSpec grouped(TensorSpec weights, std::int64_t groups) {
  if (groups == 1) return weights;
  weights.shape[0] /= groups;
  weights.shape.insert(weights.shape.begin(), groups);
  return weights;
}

// A function of each element, as oneDNN's primitive and its post-op both take it.
struct Eltwise {
  dnnl::algorithm algorithm = dnnl::algorithm::undef;
  float alpha = 0;
  float beta = 0;
};

// None if the op is no such function, or oneDNN lacks it.
std::optional<Eltwise> eltwise_of(const Op& op) {
  using enum dnnl::algorithm;
  using enum MapFunction;
  if (dynamic_cast<const Relu*>(&op) != nullptr) return Eltwise{eltwise_relu};
  const auto* map = dynamic_cast<const Elementwise*>(&op);
  if (map == nullptr || map->inputs().size() > 1 || is_index_type(op.dtype())) return {};
  const auto first = static_cast<float>(map->constants()[0]);
  const auto second = static_cast<float>(map->constants()[1]);
  // clang-format off
  switch (map->function()) {
    case kExp: return Eltwise{eltwise_exp};
    case kSigmoid: return Eltwise{eltwise_logistic};
    case kPow: return Eltwise{eltwise_pow, 1, first};
    case kGelu: return Eltwise{eltwise_gelu_erf};
    case kGeluTanh: return Eltwise{eltwise_gelu_tanh};
    case kSilu: return Eltwise{eltwise_swish, 1};
    case kHardSwish: return Eltwise{eltwise_hardswish, 1.0F / 6, 0.5F};
    case kHardSigmoid: return Eltwise{eltwise_hardsigmoid, first, second};
    case kLeakyRelu: return Eltwise{eltwise_relu, first};
    case kClip: return Eltwise{eltwise_clip, first, second};
    case kTanh: return Eltwise{eltwise_tanh};
    case kSqrt: return Eltwise{eltwise_sqrt};
    case kAbs: return Eltwise{eltwise_abs};
    case kLog: return Eltwise{eltwise_log};
    case kQuickGelu: return Eltwise{eltwise_swish, first};
    case kElu: return Eltwise{eltwise_elu, first};
    case kSoftplus: return Eltwise{eltwise_soft_relu, 1};
    case kMish: return Eltwise{eltwise_mish};
    default: return {};
  }
  // clang-format on
}

struct Mapping {
  const dnnl::engine& engine;
  LayoutChoice layout;
  dnnl::post_ops then;  // of a conv or a dense layer

  Descriptor conv_data(const TensorSpec& tensor) const {
    return layout == LayoutChoice::kAuto ? any_layout(tensor) : image(tensor, layout);
  }

  template <class Direction>
  Primitive convolution(const auto& conv, dnnl::algorithm algorithm,
                        const TensorSpec& weights) const {
    const Window& window = conv.window();
    return with_weights(
        conv, then, conv.groups() > 1 ? 3 : 1, [&](const Descriptor& bias, const auto& settings) {
          return typename Direction::primitive_desc(
              engine, kInference, algorithm, conv_data(conv.input()), any_layout(weights), bias,
              conv_data(conv.output()), window.each(&WindowAxis::stride), gaps(window),
              window.each(&WindowAxis::pad_before), window.each(&WindowAxis::pad_after), settings);
        });
  }

  Primitive operator()(const Conv& conv) const {
    return convolution<dnnl::convolution_forward>(conv, dnnl::algorithm::convolution_direct,
                                                  grouped(conv.weights(), conv.groups()));
  }

  // oneDNN has the weights' out channels before their in channels here too.
  Choice operator()(const ConvTranspose& conv) const {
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

  Choice operator()(const ConvGradient& gradient) const {
    const Conv& conv = gradient.forward();
    const Descriptor data = conv_data(conv.input());
    const Descriptor weights = any_layout(grouped(conv.weights(), conv.groups()));
    const Descriptor result = conv_data(conv.output());
    const Shape strides = conv.window().each(&WindowAxis::stride);
    const Shape dilation = gaps(conv.window());
    const Shape before = conv.window().each(&WindowAxis::pad_before);
    const Shape after = conv.window().each(&WindowAxis::pad_after);
    const auto direct = dnnl::algorithm::convolution_direct;
    const dnnl::convolution_forward::primitive_desc forward(
        engine, dnnl::prop_kind::forward_training, direct, data, weights, result, strides, dilation,
        before, after, attributes());
    if (gradient.is_of_data()) {
      return Primitive{.descriptor = dnnl::convolution_backward_data::primitive_desc(
                           engine, direct, data, weights, result, strides, dilation, before, after,
                           forward, attributes()),
                       .inputs = {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS},
                       .output = DNNL_ARG_DIFF_SRC,
                       .forward = forward};
    }
    return Primitive{.descriptor = dnnl::convolution_backward_weights::primitive_desc(
                         engine, direct, data, weights, result, strides, dilation, before, after,
                         forward, attributes()),
                     .inputs = {DNNL_ARG_DIFF_DST, DNNL_ARG_SRC},
                     .output = DNNL_ARG_DIFF_WEIGHTS,
                     .forward = forward};
  }

  Choice operator()(const DenseGradient& gradient) const { return (*this)(gradient.product()); }

  Primitive operator()(const Dense& dense) const {
    const auto matrix = [&](const TensorSpec& tensor) {
      return row_major({.shape = {dense.rows(), tensor.shape.back()}, .dtype = tensor.dtype});
    };
    return with_weights(dense, then, 1, [&](const Descriptor& bias, const auto& settings) {
      return dnnl::inner_product_forward::primitive_desc(engine, kInference, matrix(dense.input()),
                                                         any_layout(dense.weights()), bias,
                                                         matrix(dense.output()), settings);
    });
  }

  // oneDNN widens the weights as it loads them, but integers only if the math mode applies to them.
  // It sees them as depth by channels. In 4 bits it has no layout of its own for them.
  Choice operator()(const PackedDense& dense) const {
    const Packing& packing = *dense.packing();
    if (packing.format > WeightFormat::kFp8) {
      throw Unsupported("oneDNN has no kernel for " + name_of(packing.format) +
                        " weights on a CPU");
    }
    if (packing.depth % packing.depth_of_a_group != 0) {
      throw Unsupported("oneDNN takes narrow weights only in whole groups");
    }
    const auto matrix = [&](const TensorSpec& tensor) {
      return row_major(
          {{tensor.elements() / tensor.shape.back(), tensor.shape.back()}, tensor.dtype});
    };
    const Shape sizes{packing.depth, packing.channels};
    const Descriptor weights =
        packing.has_4_bits()
            ? Descriptor(sizes, dnnl::memory::data_type::s4, dnnl::memory::format_tag::ba)
            : any_layout({sizes, dense.inputs()[PackedDense::kWeights].dtype});
    Primitive primitive{
        .inputs = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS},
        .scales = row_major(dense.inputs()[PackedDense::kScales])};
    if (!packing.has_4_bits()) primitive.weight_axes = {1, 0};
    if (dense.has_bias()) primitive.inputs.push_back(DNNL_ARG_BIAS);
    dnnl::primitive_attr settings = attributes();
    const auto narrow_math =
        dense.dtype() == DType::kFp16 ? dnnl::fpmath_mode::f16 : dnnl::fpmath_mode::bf16;
    settings.set_fpmath_mode(
        dense.dtype() == DType::kFp32 ? dnnl::fpmath_mode::strict : narrow_math, true);
    if (packing.has_one_scale() ||
        (packing.depth_groups() == 1 && packing.channels_of_a_group == 1)) {
      settings.set_scales(DNNL_ARG_WEIGHTS, packing.has_one_scale() ? 0 : 2, {},
                          primitive.scales.get_data_type());
    } else {
      settings.set_scales(DNNL_ARG_WEIGHTS, 3,
                          {packing.depth_of_a_group, packing.channels_of_a_group},
                          primitive.scales.get_data_type());
    }
    primitive.descriptor = dnnl::matmul::primitive_desc(
        engine, matrix(dense.input()), weights,
        dense.has_bias() ? matrix(dense.inputs().back()) : Descriptor(), matrix(dense.output()),
        settings);
    return primitive;
  }

  // The residual lies as the output does, which only the head's own primitive can tell.
  Choice operator()(const Fused& fused) const {
    Mapping head{.engine = engine, .layout = layout};
    const auto describe = [&] { return visit_head(fused, head); };
    std::optional<int> residual;
    dnnl::post_ops steps;
    for (const auto& step : fused.steps()) {
      if (const std::optional<Eltwise> function = eltwise_of(*step)) {
        steps.append_eltwise(function->algorithm, function->alpha, function->beta);
      } else if (!adds_residual(*step)) {
        throw Unsupported("oneDNN cannot fuse " + step->name());
      } else {
        residual = DNNL_ARG_ATTR_MULTIPLE_POST_OP(steps.len()) | DNNL_ARG_SRC_1;
        steps.append_binary(dnnl::algorithm::binary_add, describe().descriptor.dst_desc(0));
      }
    }
    head.then = steps;
    Primitive primitive = describe();
    if (residual) primitive.inputs.push_back(*residual);
    return primitive;
  }

  Choice operator()(const Matmul& matmul) const {
    const auto operand = [&](std::size_t input) {
      const Matmul::View view = matmul.view_of(input);
      return with_strides({.shape = view.shape, .dtype = matmul.dtype()}, view.strides);
    };
    Primitive primitive{.inputs = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}, .is_plain = true};
    dnnl::primitive_attr settings = attributes();
    dnnl::post_ops steps;
    const Shape& shape = matmul.output().shape;
    add_scales(matmul, matmul.form(), 1 << (shape.size() - 1), shape, settings, steps, primitive);
    settings.set_post_ops(steps);
    primitive.descriptor = dnnl::matmul::primitive_desc(engine, operand(0), operand(1),
                                                        row_major(matmul.output()), settings);
    return primitive;
  }

  Choice operator()(const Pool& pool) const {
    const Window& window = pool.window();
    using enum dnnl::algorithm;
    if (pool.counts_pad_unevenly()) {
      throw Unsupported("oneDNN would count the part of a window that 'ceil' adds as padding");
    }
    const auto average =
        pool.counts_pad() ? pooling_avg_include_padding : pooling_avg_exclude_padding;
    const auto algorithm = pool.is_max() ? pooling_max : average;
    return Primitive{
        .descriptor = dnnl::pooling_forward::primitive_desc(
            engine, kInference, algorithm, image(pool.input(), layout),
            image(pool.output(), layout), window.each(&WindowAxis::stride),
            window.each(&WindowAxis::kernel), gaps(window), window.each(&WindowAxis::pad_before),
            window.each(&WindowAxis::pad_after_rounding_down), attributes()),
        .inputs = {DNNL_ARG_SRC}};
  }

  Choice operator()(const BatchNorm& norm) const {
    using Flags = dnnl::normalization_flags;
    // oneDNN accepts over three spatial dimensions here, but then leaves most of the output alone.
    TensorSpec tensor = norm.input();
    const Shape& shape = tensor.shape;
    if (shape.size() > 5) tensor.shape = {shape[0], shape[1], product(std::span(shape).subspan(2))};
    const Descriptor data = image(tensor, layout);
    return Primitive{
        .descriptor = dnnl::batch_normalization_forward::primitive_desc(
            engine, kInference, data, data, static_cast<float>(norm.epsilon()),
            Flags::use_global_stats | Flags::use_scale | Flags::use_shift, attributes()),
        .inputs = {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT, DNNL_ARG_MEAN, DNNL_ARG_VARIANCE}};
  }

  Choice operator()(const Bias& bias) const {
    TensorSpec broadcast{.shape = Shape(bias.input().shape.size(), 1), .dtype = bias.dtype()};
    broadcast.shape[1] = bias.input().shape[1];
    const Descriptor data = image(bias.input(), layout);
    return Primitive{
        .descriptor = dnnl::binary::primitive_desc(engine, dnnl::algorithm::binary_add, data,
                                                   image(broadcast, layout), data, attributes()),
        .inputs = {DNNL_ARG_SRC_0, DNNL_ARG_SRC_1}};
  }

  Primitive eltwise(const Descriptor& data, const Eltwise& function) const {
    return Primitive{.descriptor = dnnl::eltwise_forward::primitive_desc(
                         engine, kInference, function.algorithm, data, data, function.alpha,
                         function.beta, attributes()),
                     .inputs = {DNNL_ARG_SRC}};
  }

  // As for the general kernels, only a tensor of four dimensions is an image.
  Descriptor image_or_plain(const TensorSpec& tensor) const {
    return tensor.shape.size() == 4 ? image(tensor, layout) : row_major(tensor);
  }

  Choice operator()(const Relu& relu) const {
    return eltwise(image(relu.input(), layout), {dnnl::algorithm::eltwise_relu});
  }

  Choice operator()(const RowNorm& norm) const {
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

  Choice operator()(const GroupNorm& norm) const {
    using Flags = dnnl::normalization_flags;
    const Descriptor data = image(norm.input(), layout);
    return Primitive{
        .descriptor = dnnl::group_normalization_forward::primitive_desc(
            engine, kInference, data, data, norm.groups(), static_cast<float>(norm.epsilon()),
            Flags::use_scale | Flags::use_shift, attributes()),
        .inputs = {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT}};
  }

  Choice operator()(const Lrn& lrn) const {
    if (lrn.size() % 2 == 0) throw Unsupported("oneDNN's lrn takes only an odd size");
    const Descriptor data = image(lrn.input(), layout);
    return Primitive{
        .descriptor = dnnl::lrn_forward::primitive_desc(
            engine, kInference, dnnl::algorithm::lrn_across_channels, data, data, lrn.size(),
            static_cast<float>(lrn.alpha()), static_cast<float>(lrn.beta()),
            static_cast<float>(lrn.offset()), attributes()),
        .inputs = {DNNL_ARG_SRC}};
  }

  Choice operator()(const Normalize& softmax) const {
    if (!softmax.is_softmax()) return {};
    const Descriptor data = image_or_plain(softmax.input());
    const auto algorithm =
        softmax.is_logarithm() ? dnnl::algorithm::softmax_log : dnnl::algorithm::softmax_accurate;
    return Primitive{.descriptor = dnnl::softmax_forward::primitive_desc(
                         engine, kInference, algorithm, data, data,
                         static_cast<int>(softmax.axis()), attributes()),
                     .inputs = {DNNL_ARG_SRC}};
  }

  // The input, seen in the output's shape through permuted strides, is copied to row-major.
  Choice operator()(const Transpose& transpose) const {
    const TensorSpec& output = transpose.output();
    if (!has_quick_reorder(engine, output.dtype)) return {};
    Primitive copy = describe_reorder(engine, with_strides(output, transpose.source_strides()),
                                      row_major(output));
    copy.is_plain = true;
    return copy;
  }

  Choice operator()(const Op& op) const {
    const std::optional<Eltwise> function = eltwise_of(op);
    // oneDNN adds 1 before it takes the logarithm, and so is off by 1% where the result is near 0.
    if (function && function->algorithm == dnnl::algorithm::eltwise_soft_relu) return {};
    return function ? eltwise(image_or_plain(op.input()), *function) : Choice();
  }
};

}  // namespace

dnnl::primitive_attr attributes() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  return attributes;
}

Choice describe_primitive(const dnnl::engine& engine, const Op& op, LayoutChoice layout) {
  return visit_op(op, [&](const auto& known) -> Choice {
    return Mapping{.engine = engine, .layout = layout}(known);
  });
}

bool has_quick_reorder(const dnnl::engine& engine, DType dtype) {
  if (dtype != DType::kBf16) return dtype == DType::kFp32 || dtype == DType::kInt8;
  // That depends on the instruction set, so oneDNN is asked.
  const TensorSpec square{.shape = {16, 16}, .dtype = dtype};
  const Primitive copy = describe_reorder(engine, with_strides(square, {1, 16}), row_major(square));
  return std::string_view(copy.descriptor.impl_info_str()).starts_with("jit");
}

Primitive describe_reorder(const dnnl::engine& engine, const Descriptor& from,
                           const Descriptor& to) {
  return Primitive{
      .descriptor = dnnl::reorder::primitive_desc(engine, from, engine, to, attributes()),
      .inputs = {DNNL_ARG_FROM}};
}

}  // namespace layer_bench::cpu
