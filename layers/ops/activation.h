#pragma once

#include <algorithm>
#include <array>

#include "layers/ops/attributes.h"
#include "layers/ops/map_function.h"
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

// GELU and its kin: a function of each element, and of up to two constants.
class Activation final : public Op {
 public:
  Activation(const TensorSpec& data, const Attributes& given, MapFunction function);

  std::string name() const override { return name_of(function_); }
  Record attributes() const override { return attributes_; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }
  bool stays_in_range() const override;

  MapFunction function() const { return function_; }
  // The slope and the offset, or the two bounds, as a kernel holds them.
  std::array<double, 2> constants() const;

 private:
  MapFunction function_;
  Record attributes_;
};

}  // namespace layer_bench
