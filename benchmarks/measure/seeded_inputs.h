#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "layers/device.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Random inputs in which each element is a hash of its place. They are the same on every device
// and in every run, and the reference needs no copy of them.
class SeededInputs final : public InputValues {
 public:
  // Each `draw` has other data, and the same weights.
  explicit SeededInputs(const Op& op, std::uint64_t draw = 0)
      : operands_(op.inputs()), draw_(draw) {}
  // One tensor, whose values also depend on its name.
  SeededInputs(const Operand& operand, const std::string& name);

  double at(std::size_t input, std::int64_t offset) const override;

  // Fills the buffer in row-major order.
  void write(std::size_t input, Buffer& buffer) const;

 private:
  // The elements from that offset on, not yet rounded to their dtype.
  void draw(std::size_t input, std::int64_t offset, std::span<double> values) const;

  std::vector<Operand> operands_;
  std::uint64_t draw_ = 0;
  std::uint64_t seed_ = 0;
};

}  // namespace layer_bench
