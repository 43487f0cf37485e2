#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/weighted.h"

namespace layer_bench {

// A fully connected layer over the last dimension. Its weights are out by in channels.
class Dense final : public WeightedOp {
 public:
  Dense(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "dense"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  std::size_t channel_axis() const override { return input().shape.size() - 1; }
  std::int64_t rows() const { return input().elements() / in_channels(); }
  std::int64_t in_channels() const { return input().shape.back(); }
  std::int64_t channels() const { return output().shape.back(); }
};

}  // namespace layer_bench
