#pragma once

#include <algorithm>

#include "layers/ops/op.h"

namespace layer_bench {

class Relu final : public Op {
 public:
  explicit Relu(const TensorSpec& data) : Op(data) { add_output(data.shape); }

  std::string name() const override { return "relu"; }
  Cost cost() const override { return cost_with_flops(output().elements()); }
  Expected reference(const InputValues& values, std::size_t /*output*/,
                     const Index& index) const override {
    return {.value = std::max(0.0, values.at(0, offset_of(index, input().shape)))};
  }
};

}  // namespace layer_bench
