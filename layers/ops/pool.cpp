#include "layers/ops/pool.h"

#include <algorithm>
#include <limits>

namespace layer_bench {
namespace {

Window pool_window(const Shape& input, const Attributes& given) {
  const std::size_t dimensions = Window::dimensions_of(input);
  if (given.flag("global")) {
    for (const char* key : {"kernel", "stride", "pad", "dilation"}) {
      if (given.find(key) != nullptr) throw AttributeError(key, "cannot go with 'global'");
    }
    return {input, Shape(input.begin() + 2, input.end()), Shape(dimensions, 1), given};
  }
  const Shape kernel = given.per_dimension("kernel", dimensions);
  return {input, kernel, given.per_dimension("stride", dimensions, kernel), given};
}

std::int64_t taps_with_padding(const Window& window, const Index& output) {
  std::int64_t taps = 1;
  for (std::size_t i = 0; i < window.axes().size(); ++i) {
    const WindowAxis& axis = window.axes()[i];
    const std::int64_t room = axis.input + axis.pad_after - axis.position(output[i + 2], 0);
    taps *= std::min(axis.kernel, divide_rounding_up(room, axis.dilation));
  }
  return taps;
}

}  // namespace

Pool::Pool(const TensorSpec& data, const Attributes& given, Kind kind)
    : Op(data), kind_(kind), window_(pool_window(data.shape, given)), ceil_(given.flag("ceil")) {
  for (const WindowAxis& axis : window_.axes()) {
    if (std::max(axis.pad_before, axis.pad_after) >= axis.extent()) {
      throw AttributeError("pad", "must be less than the kernel, or a window holds only padding");
    }
    if (axis.dilation > axis.input && axis.pad_before > 0) {
      throw AttributeError("dilation", "must not exceed the input, or a window holds only padding");
    }
    counts_pad_ |= given.flag("count_pad") && axis.pad_before + axis.pad_after > 0;
  }
  add_output(window_.shape(data.shape[0], data.shape[1], &WindowAxis::output));
}

Record Pool::attributes() const {
  Record attributes = window_.attributes();
  attributes.emplace_back("ceil", ceil_);
  if (is_dilated()) attributes.emplace_back("dilation", window_.each(&WindowAxis::dilation));
  if (counts_pad_) attributes.emplace_back("count_pad", true);
  return attributes;
}

bool Pool::is_dilated() const {
  return std::ranges::any_of(window_.axes(), [](const auto& axis) { return axis.dilation > 1; });
}

bool Pool::is_global() const {
  return std::ranges::all_of(window_.axes(), [](const WindowAxis& axis) {
    return axis.output == 1 && axis.kernel == axis.input && axis.pad_before + axis.pad_after == 0 &&
           axis.extent() == axis.input;
  });
}

bool Pool::counts_pad_unevenly() const {
  return counts_pad_ && std::ranges::any_of(window_.axes(), [](const WindowAxis& axis) {
           return axis.pad_after_rounding_down() > axis.pad_after;
         });
}

Cost Pool::cost() const {
  const std::int64_t planes = input().shape[0] * input().shape[1];
  const Coverage covered = window_.coverage();
  Cost cost = cost_with_flops(
      checked_multiply(output().elements(), product(window_.each(&WindowAxis::kernel))));
  cost.needed_flops = planes * covered.taps;
  cost.needed_bytes -= input().bytes() - (planes * covered.inputs * bytes_per_element(dtype()));
  return cost;
}

Expected Pool::reference(const InputValues& values, std::size_t /*output*/,
                         const Index& index) const {
  const std::int64_t plane = (index[0] * input().shape[1]) + index[1];
  const std::int64_t start = plane * product(window_.each(&WindowAxis::input));
  const std::vector<Window::Tap> taps = window_.taps_inside(index);
  const std::int64_t divisor = counts_pad_ ? taps_with_padding(window_, index) : std::ssize(taps);

  Expected result{.value = is_max() ? -std::numeric_limits<double>::infinity() : 0};
  for (const Window::Tap& tap : taps) {
    const double value = values.at(0, start + tap.input);
    if (is_max()) {
      result.value = std::max(result.value, value);
    } else {
      result.add(value / static_cast<double>(divisor));
    }
  }
  return result;
}

}  // namespace layer_bench
