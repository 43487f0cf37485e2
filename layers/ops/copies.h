#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

// Ops that copy parts of their inputs, or repeat them.
namespace layer_bench {

// Elements begin, begin + step... of each axis. A second input gives the ends by its shape.
class Slice final : public CopyingOp {
 public:
  Slice(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "slice"; }
  Record attributes() const override;
  Cost cost() const override { return cost_of_reading(output().bytes()); }
  bool reads(std::size_t input) const override { return input == 0; }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  // For every dimension.
  const Index& begin() const { return begin_; }
  const Shape& step() const { return step_; }

 private:
  Index begin_;
  Shape step_;
};

class Concat final : public CopyingOp {
 public:
  Concat(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "concat"; }
  Record attributes() const override { return {{"axis", axis_}}; }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  std::size_t axis() const { return axis_; }

 private:
  std::size_t axis_;
};

class Split final : public CopyingOp {
 public:
  Split(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "split"; }
  Record attributes() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  std::size_t axis() const { return axis_; }

 private:
  std::size_t axis_;
};

// Repeats each pixel: nearest-neighbour scaling by whole factors.
class Upsample final : public CopyingOp {
 public:
  Upsample(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "upsample"; }
  Record attributes() const override {
    return {{"scale", Shape(scale_.begin() + 2, scale_.end())}};
  }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Shape& scale() const { return scale_; }  // of every dimension

 private:
  Shape scale_;
};

// Writes out its input as broadcast against `shape`.
class Expand final : public CopyingOp {
 public:
  Expand(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "expand"; }
  Record attributes() const override { return {{"shape", output().shape}}; }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
};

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
