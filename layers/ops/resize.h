#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Scales the spatial dimensions, by the nearest pixel or by interpolating between neighbours.
class Resize final : public Op {
 public:
  enum class Mode : std::uint8_t { kNearest, kLinear };
  // What lies at the same place before and after: the images' outer edges, the centres of their
  // corner pixels, or that of their first pixel.
  enum class Align : std::uint8_t { kEdges, kCorners, kOrigin };
  enum class Round : std::uint8_t { kDown, kUp, kHalfDown, kHalfUp };

  // Output i lies at (i * step + start) / denominator in the input. For the nearest pixel, `start`
  // has moved so that this is rounded down. Whole numbers make ties fall alike on every device.
  struct Line {
    std::int64_t step = 1;
    std::int64_t start = 0;
    std::int64_t denominator = 1;
  };

  Resize(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "resize"; }
  Record attributes() const override { return attributes_; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return !is_linear_; }

  bool is_linear() const { return is_linear_; }
  const std::vector<Line>& lines() const { return lines_; }  // of every dimension

 private:
  bool is_linear_;
  std::vector<Line> lines_;
  Record attributes_;
};

inline EnumWords words_of(Resize::Mode /*enum*/) { return {"mode", {"nearest", "linear"}}; }

inline EnumWords words_of(Resize::Align /*enum*/) {
  return {"alignment", {"edges", "corners", "origin"}};
}

inline EnumWords words_of(Resize::Round /*enum*/) {
  return {"rounding", {"down", "up", "half_down", "half_up"}};
}

}  // namespace layer_bench
