#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

// Ops in which an output follows from its own place.
namespace layer_bench {

// Repeats its input along each axis (`tile`), or moves it round (`roll`).
class Cyclic final : public CopyingOp {
 public:
  enum class Kind : std::uint8_t { kTile, kRoll };

  Cyclic(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override { return kind_ == Kind::kTile ? "tile" : "roll"; }
  Record attributes() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  // For every dimension, the place in the output of the input's first element.
  const Shape& shift() const { return shift_; }

 private:
  Kind kind_;
  Shape shift_;
};

// Keeps one side of a diagonal in each matrix of the last two dimensions, and makes the rest 0.
class Triangle final : public CopyingOp {
 public:
  enum class Side : std::uint8_t { kUpper, kLower };

  Triangle(const TensorSpec& data, const Attributes& given, Side side);

  std::string name() const override { return is_upper() ? "triu" : "tril"; }
  Record attributes() const override { return {{"diagonal", diagonal_}}; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  bool is_upper() const { return side_ == Side::kUpper; }
  // The column less the row, along the last diagonal that is kept.
  std::int64_t diagonal() const { return diagonal_; }

 private:
  Side side_;
  std::int64_t diagonal_ = 0;
};

// start, start + step... in row-major order. It takes only its shape from its input.
class Arange final : public Op {
 public:
  Arange(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "arange"; }
  Record attributes() const override { return {{"start", start_}, {"step", step_}}; }
  Cost cost() const override { return cost_of_reading(0); }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }
  bool has_index_form() const override { return true; }
  bool stays_in_range() const override;
  bool reads(std::size_t /*input*/) const override { return false; }

  double start() const { return start_; }
  double step() const { return step_; }

 private:
  double start_;
  double step_;
};

}  // namespace layer_bench
