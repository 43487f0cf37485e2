#pragma once

#include "layers/ops/weighted.h"
#include "layers/ops/window.h"

namespace layer_bench {

// Cross-correlation. Its weights are out channels, in channels per group, and the kernel.
class Conv final : public WeightedOp {
 public:
  Conv(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "conv"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Window& window() const { return window_; }
  std::int64_t groups() const { return input().shape[1] / weights().shape[1]; }

 private:
  Window window_;
};

}  // namespace layer_bench
