#pragma once

#include "layers/ops/op.h"
#include "layers/ops/window.h"

namespace layer_bench {

// The maximum or the average of each window. Padding takes no part, unless an average is told to
// count it as zeros.
class Pool final : public Op {
 public:
  enum class Kind : std::uint8_t { kMax, kAverage };

  Pool(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override { return is_max() ? "max_pool" : "avg_pool"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Window& window() const { return window_; }
  bool is_max() const { return kind_ == Kind::kMax; }
  bool is_dilated() const;
  bool is_global() const;  // its one window is the whole image
  bool counts_pad() const { return counts_pad_; }
  // `ceil` added windows that reach past the padding, and so divide by less than the others.
  bool counts_pad_unevenly() const;

 private:
  Kind kind_;
  Window window_;
  bool ceil_;
  bool counts_pad_ = false;
};

}  // namespace layer_bench
