#pragma once

#include "layers/ops/op.h"
#include "layers/ops/window.h"

namespace layer_bench {

// Cross-correlation. Inputs: data, weights (out channels, in channels per group, kernel...), bias.
class Conv final : public Op {
 public:
  Conv(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "conv"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Window& window() const { return window_; }
  const TensorSpec& weights() const { return inputs()[1]; }
  std::int64_t groups() const { return input().shape[1] / weights().shape[1]; }
  bool has_bias() const { return inputs().size() == 3; }

 private:
  Window window_;
};

}  // namespace layer_bench
