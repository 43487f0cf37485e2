#include "layers/ops/conv.h"

namespace layer_bench {
namespace {

Window conv_window(const Shape& input, const Attributes& given) {
  const std::size_t dimensions = Window::dimensions_of(input);
  return {input, given.per_dimension("kernel", dimensions),
          given.per_dimension("stride", dimensions, Shape(dimensions, 1)), given};
}

}  // namespace

Conv::Conv(const TensorSpec& data, const Attributes& given)
    : WeightedOp(data, given), window_(conv_window(data.shape, given)) {
  const std::int64_t in_channels = data.shape[1];
  const std::int64_t channels = given.count("channels");
  const std::int64_t groups = read_groups(given, in_channels, channels);
  const Shape filters = window_.shape(channels, in_channels / groups, &WindowAxis::kernel);
  add_weights(filters, channels, product(filters) / channels);
  add_output(window_.shape(data.shape[0], channels, &WindowAxis::output));
}

Record Conv::attributes() const {
  Record attributes{{"channels", output().shape[1]}};
  append(attributes, window_.attributes());
  append(attributes, {{"dilation", window_.each(&WindowAxis::dilation)},
                      {"groups", groups()},
                      {"bias", has_bias()}});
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

}  // namespace layer_bench
