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

// The gradient of a convolution with respect to its data. Its weights are in channels, out channels
// per group, and the kernel.
class ConvTranspose final : public WeightedOp {
 public:
  ConvTranspose(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "conv_transpose"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  // That convolution's, so it slides over this op's output.
  const Window& window() const { return window_; }
  std::int64_t groups() const { return output().shape[1] / weights().shape[1]; }

 private:
  Window window_;
};

// One element of the op's output, where its first two inputs are a transposed convolution's.
Expected transposed_sum(const Op& op, const Window& window, const InputValues& values,
                        const Index& index);

}  // namespace layer_bench
