#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Stands where a model has something that no backend runs, so that it gets a skipped row.
class MissingOp final : public Op {
 public:
  // `unsupported`, of a network file: `type` names it, and `output` gives a shape or several. Its
  // cost is known if it has `bytes`, with any `flops`, `macs` and `params`.
  MissingOp(const std::vector<Operand>& data, const Attributes& given);
  // In place of a real op, and under its name.
  MissingOp(const Op& like, std::string reason);

  std::string name() const override { return name_; }
  Record attributes() const override { return attributes_; }
  Cost cost() const override { return cost_; }
  bool has_known_cost() const override { return cost_.bytes() > 0; }
  Expected reference(const InputValues& /*values*/, std::size_t /*output*/,
                     const Index& /*index*/) const override {
    throw Unsupported(reason_);
  }
  std::string why_missing() const override { return reason_; }

 private:
  std::string name_;
  Record attributes_;
  std::string reason_;
  Cost cost_;
};

}  // namespace layer_bench
