#pragma once

#include <algorithm>
#include <array>

#include "layers/ops/map_function.h"
#include "layers/ops/op_table.h"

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

// One function of each element of its inputs, which broadcast as in NumPy, and of up to two
// constants. A scalar may stand for a second input. `fill` takes only its shape from its input.
class Elementwise final : public Op {
 public:
  struct Definition;

  Elementwise(const std::vector<Operand>& data, const Attributes& given,
              const Definition& definition);

  std::string name() const override;
  Record attributes() const override { return attributes_; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return function() <= kLastWith8BitForm; }
  bool has_index_form() const override { return function() <= kLastWithIndexForm; }
  bool stays_in_range() const override;
  bool reads(std::size_t input) const override { return input < inputs_read(); }
  bool is_decision() const override;

  MapFunction function() const;
  // The scalar, the slope and the offset, or the two bounds, in the dtype's accumulator.
  const std::array<double, 2>& constants() const { return constants_; }
  std::size_t inputs_read() const { return function() == MapFunction::kFill ? 0 : inputs().size(); }

 private:
  const Definition* definition_;
  Record attributes_;
  std::array<double, 2> constants_{};
};

// Relu's and every Elementwise's.
std::vector<OpKind> elementwise_kinds();

}  // namespace layer_bench
