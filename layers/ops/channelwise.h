#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

// Ops that apply their own values to each channel, which is dimension 1.
namespace layer_bench {

// Inputs: data, bias.
class Bias final : public Op {
 public:
  explicit Bias(const TensorSpec& data);

  std::string name() const override { return "bias"; }
  Cost cost() const override { return cost_with_flops(output().elements()); }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
};

// Batch normalisation at inference, from stored statistics.
class BatchNorm final : public Op {
 public:
  enum Input : std::uint8_t { kData, kScale, kShift, kMean, kVariance };

  BatchNorm(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "batchnorm"; }
  Record attributes() const override { return {{"epsilon", epsilon_}}; }
  Cost cost() const override { return cost_with_flops(checked_multiply(2, output().elements())); }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  bool has_8_bit_form() const override { return false; }

  double epsilon() const { return epsilon_; }

 private:
  double epsilon_;
};

}  // namespace layer_bench
