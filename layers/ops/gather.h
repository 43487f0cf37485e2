#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// The slices of the first input, along one axis, that the second input's indices name. An
// embedding is one. The indices are int64, and a negative one counts from the end.
class Gather final : public CopyingOp {
 public:
  Gather(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "gather"; }
  Record attributes() const override { return {{"axis", axis_}}; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  std::int64_t choices() const { return input().shape[axis_]; }
  std::int64_t picks() const { return inputs()[1].elements(); }
  // How many elements lie side by side behind each index.
  std::int64_t width() const { return row_major_strides(input().shape)[axis_]; }

 private:
  std::size_t axis_;
};

}  // namespace layer_bench
