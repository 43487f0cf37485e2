#pragma once

#include <memory>

#include "layers/ops/packing.h"

namespace layer_bench {

// A dense layer, or a matmul with a matrix of weights, whose weights are in a narrow format.
class PackedDense final : public Op {
 public:
  enum Input : std::uint8_t { kData, kWeights, kScales, kBias };

  // `name` is that of the op that it stands for.
  PackedDense(std::string name, const TensorSpec& data, const Attributes& given, Packing packing);

  std::string name() const override { return name_; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }
  const Packing* packing() const override { return &packing_; }

  bool has_bias() const { return inputs().size() > kBias; }
  std::int64_t rows() const { return input().elements() / packing_.depth; }

 private:
  std::string name_;
  Packing packing_;
};

// Each gives a PackedDense if `weights` names a format, and else the usual op.
std::shared_ptr<const Op> make_dense(const std::vector<Operand>& data, const Attributes& given);
std::shared_ptr<const Op> make_matmul(const std::vector<Operand>& data, const Attributes& given);

}  // namespace layer_bench
