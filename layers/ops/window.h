#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "layers/ops/attributes.h"
#include "layers/shape.h"

namespace layer_bench {

// How a convolution's or a pool's window slides along one spatial dimension.
struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_before = 0;
  std::int64_t pad_after = 0;

  // How much of the padded input one window covers.
  std::int64_t extent() const { return checked_add(checked_multiply(kernel - 1, dilation), 1); }
  // The input position under a tap; outside [0, input) it is padding.
  std::int64_t position(std::int64_t window, std::int64_t tap) const {
    return (window * stride) + (tap * dilation) - pad_before;
  }
  // The padding after the input that gives `output` when rounding down, as libraries do.
  std::int64_t pad_after_rounding_down() const;
};

// What the windows over one channel of one image really touch.
struct Coverage {
  std::int64_t taps = 1;     // (window, tap) pairs that fall inside the input
  std::int64_t inputs = 1;   // input elements under some tap
  std::int64_t weights = 1;  // taps that fall inside the input in some window
};

class Window {
 public:
  // Reads `dilation`, `pad` and `ceil`, and works out the output's size.
  Window(const Shape& input, const Shape& kernel, const Shape& stride, const Attributes& given);

  // The number of spatial dimensions; throws unless it is 1 to 3.
  static std::size_t dimensions_of(const Shape& input);

  const std::vector<WindowAxis>& axes() const { return axes_; }
  // One member of every axis, such as `each(&WindowAxis::stride)`.
  Shape each(const auto& member) const {
    Shape values;
    for (const WindowAxis& axis : axes_) values.push_back(std::invoke(member, axis));
    return values;
  }
  // The shape N, C, then `each(member)`.
  Shape shape(std::int64_t first, std::int64_t second, std::int64_t WindowAxis::* member) const;

  Record attributes() const;  // kernel, stride and pad
  Coverage coverage() const;

  // Offsets within one channel of the input and within one filter.
  struct Tap {
    std::int64_t input;
    std::int64_t weight;
  };
  // The taps of an output element (N, C, spatial) that fall inside the input.
  std::vector<Tap> taps_inside(const Index& output) const;
  // The taps that fall on an input element. Each one's `input` is the offset of its window.
  std::vector<Tap> taps_over(const Index& input) const;

 private:
  std::vector<WindowAxis> axes_;
};

// A convolution's `groups`, which must divide both counts.
std::int64_t read_groups(const Attributes& given, std::int64_t in_channels, std::int64_t channels);

}  // namespace layer_bench
