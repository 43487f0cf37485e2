#include "layers/ops/conv.h"

namespace layer_bench {
namespace {

Window conv_window(const Shape& input, const Attributes& given) {
  const std::size_t dimensions = Window::dimensions_of(input);
  return {input, given.per_dimension("kernel", dimensions),
          given.per_dimension("stride", dimensions, Shape(dimensions, 1)), given};
}

Window window_over_output(const Shape& input, const Attributes& given) {
  const std::size_t dimensions = Window::dimensions_of(input);
  const Shape kernel = given.per_dimension("kernel", dimensions);
  const Shape stride = given.per_dimension("stride", dimensions, Shape(dimensions, 1));
  const Shape dilation = given.per_dimension("dilation", dimensions, Shape(dimensions, 1));
  const Shape extra = given.per_dimension("output_pad", dimensions, Shape(dimensions, 0), 0);
  const bool is_same = given.find("pad") != nullptr && *given.find("pad") == "same";
  if (is_same && given.find("output_pad") != nullptr) {
    throw AttributeError("output_pad", "cannot go with 'pad: same'");
  }
  Shape output = input;
  for (std::size_t i = 0; i < dimensions; ++i) {
    if (extra[i] >= stride[i]) throw AttributeError("output_pad", "must be less than the stride");
    const std::int64_t extent = WindowAxis{.kernel = kernel[i], .dilation = dilation[i]}.extent();
    output[i + 2] = checked_add(checked_multiply(input[i + 2] - 1, stride[i]),
                                is_same ? stride[i] : checked_add(extent, extra[i]));
  }
  Window uncropped(output, kernel, stride, given);
  if (is_same) return uncropped;
  for (std::size_t i = 0; i < dimensions; ++i) {
    output[i + 2] -= uncropped.axes()[i].pad_before + uncropped.axes()[i].pad_after;
    if (output[i + 2] < 1) throw AttributeError("pad", "leaves no output");
  }
  return {output, kernel, stride, given};
}

}  // namespace

Conv::Conv(const TensorSpec& data, const Attributes& given)
    : WeightedOp(data, given), window_(conv_window(data.shape, given)) {
  const std::int64_t in_channels = data.shape[1];
  const std::int64_t channels = given.count("channels");
  const std::int64_t groups = read_groups(given, in_channels, channels);
  const Shape filters = window_.shape(channels, in_channels / groups, &WindowAxis::kernel);
  add_weights(filters, channels, product(filters) / channels);
  add_output(window_.shape(data.shape[0], channels, &WindowAxis::output), form().output_dtype());
}

Record Conv::attributes() const {
  Record attributes{{"channels", output().shape[1]}};
  append(attributes, window_.attributes());
  append(attributes, {{"dilation", window_.each(&WindowAxis::dilation)},
                      {"groups", groups()},
                      {"bias", has_bias()}});
  if (output().dtype != dtype()) attributes.emplace_back("output_dtype", name_of(output().dtype));
  return attributes;
}

Cost Conv::cost() const {
  const std::int64_t images = input().shape[0];
  const std::int64_t filters = weights().shape[0] * weights().shape[1];
  Cost cost = cost_with_macs(
      checked_multiply(output().elements(), weights().elements() / weights().shape[0]));

  const Coverage covered = window_.coverage();
  const std::int64_t untouched =
      (input().elements() - (images * input().shape[1] * covered.inputs)) +
      (weights().elements() - (filters * covered.weights));
  cost.needed_flops = (2 * images * filters * covered.taps) + bias_adds();
  cost.needed_bytes -= untouched * bytes_per_element(dtype());
  return cost;
}

Expected Conv::reference(const InputValues& values, std::size_t /*output*/,
                         const Index& index) const {
  const std::int64_t filter = index[1];
  const std::int64_t group_size = weights().shape[1];
  const std::int64_t group = filter / (output().shape[1] / groups());
  const std::int64_t plane_size = product(window_.each(&WindowAxis::input));
  const std::int64_t kernel_size = product(window_.each(&WindowAxis::kernel));
  const std::vector<Window::Tap> taps = window_.taps_inside(index);

  Expected sum;
  for (std::int64_t channel = 0; channel < group_size; ++channel) {
    const std::int64_t plane = (index[0] * input().shape[1]) + (group * group_size) + channel;
    const std::int64_t kernel = (filter * group_size) + channel;
    for (const Window::Tap& tap : taps) {
      sum.add(values.at(0, (plane * plane_size) + tap.input) *
              values.at(1, (kernel * kernel_size) + tap.weight));
    }
  }
  return finished(sum, values, filter);
}

ConvTranspose::ConvTranspose(const TensorSpec& data, const Attributes& given)
    : WeightedOp(data, given), window_(window_over_output(data.shape, given)) {
  const std::int64_t channels = given.count("channels");
  const std::int64_t groups = read_groups(given, data.shape[1], channels);
  const Shape filters = window_.shape(data.shape[1], channels / groups, &WindowAxis::kernel);
  add_weights(filters, channels, product(filters) / channels);
  add_output(window_.shape(data.shape[0], channels, &WindowAxis::input));
}

Record ConvTranspose::attributes() const {
  const auto output_pad = [](const WindowAxis& axis) {
    return axis.input + axis.pad_after - axis.position(axis.output - 1, 0) - axis.extent();
  };
  Record attributes{{"channels", output().shape[1]}};
  append(attributes, window_.attributes());
  append(attributes, {{"output_pad", window_.each(output_pad)},
                      {"dilation", window_.each(&WindowAxis::dilation)},
                      {"groups", groups()},
                      {"bias", has_bias()}});
  return attributes;
}

Cost ConvTranspose::cost() const {
  Cost cost = cost_with_macs(
      checked_multiply(input().elements(), weights().elements() / weights().shape[0]));
  const std::int64_t filters = weights().shape[0] * weights().shape[1];
  const Coverage covered = window_.coverage();
  cost.needed_flops = (2 * input().shape[0] * filters * covered.taps) + bias_adds();
  cost.needed_bytes -=
      (weights().elements() - (filters * covered.weights)) * bytes_per_element(dtype());
  return cost;
}

Expected ConvTranspose::reference(const InputValues& values, std::size_t /*output*/,
                                  const Index& index) const {
  return finished(transposed_sum(*this, window_, values, index), values, index[1]);
}

Expected transposed_sum(const Op& op, const Window& window, const InputValues& values,
                        const Index& index) {
  const std::int64_t in_channels = op.input().shape[1];
  const std::int64_t outputs_per_group = op.inputs()[1].shape[1];
  const std::int64_t inputs_per_group = in_channels / (op.output().shape[1] / outputs_per_group);
  const std::int64_t first = index[1] / outputs_per_group * inputs_per_group;
  const std::int64_t plane_size = product(window.each(&WindowAxis::output));
  const std::int64_t kernel_size = product(window.each(&WindowAxis::kernel));
  const std::vector<Window::Tap> taps = window.taps_over(index);
  Expected sum;
  for (std::int64_t channel = first; channel < first + inputs_per_group; ++channel) {
    const std::int64_t plane = (index[0] * in_channels) + channel;
    const std::int64_t kernel = (channel * outputs_per_group) + (index[1] % outputs_per_group);
    for (const Window::Tap& tap : taps) {
      sum.add(values.at(0, (plane * plane_size) + tap.input) *
              values.at(1, (kernel * kernel_size) + tap.weight));
    }
  }
  return sum;
}

}  // namespace layer_bench
