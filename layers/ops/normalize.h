#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Scales each line along one axis by what a reduction of that line gives.
class Normalize final : public Op {
 public:
  enum class Kind : std::uint8_t { kSoftmax, kL2 };

  Normalize(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override { return is_softmax() ? "softmax" : "l2_normalize"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  bool is_softmax() const { return kind_ == Kind::kSoftmax; }
  std::size_t axis() const { return axis_; }
  double epsilon() const { return epsilon_; }  // added to the sum of squares

 private:
  Kind kind_;
  std::size_t axis_;
  double epsilon_;
};

}  // namespace layer_bench
