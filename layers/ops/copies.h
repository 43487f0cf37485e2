#pragma once

#include <cstdint>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"
#include "support/named_enum.h"

// Ops that copy, repeat, move or relabel elements without changing them.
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
  std::int64_t choices_of_index(std::int64_t /*offset*/) const override { return choices(); }

  std::int64_t choices() const { return input().shape[axis_]; }
  std::int64_t picks() const { return inputs()[1].elements(); }
  // How many elements lie side by side behind each index.
  std::int64_t width() const { return row_major_strides(input().shape)[axis_]; }

 private:
  std::size_t axis_;
};

// Dimension i of the output is dimension axes[i] of the input.
class Transpose final : public CopyingOp {
 public:
  Transpose(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "transpose"; }
  Record attributes() const override { return {{"axes", axes_}}; }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  // For each dimension of the output, its stride in the row-major input.
  Shape source_strides() const { return permuted(row_major_strides(input().shape)); }

 private:
  Shape permuted(const Shape& per_input_axis) const;

  std::vector<std::int64_t> axes_;
};

// A change of layout, which `profile` puts between two layers that want different ones.
class Reorder final : public CopyingOp {
 public:
  Reorder(const TensorSpec& data, const std::string& from, const std::string& to)
      : CopyingOp(data), attributes_{{"from", from}, {"to", to}} {
    add_output(data.shape);
  }

  std::string name() const override { return "reorder"; }
  Record attributes() const override { return attributes_; }
  Expected reference(const InputValues& values, std::size_t /*output*/,
                     const Index& index) const override {
    return {.value = values.at(0, offset_of(index, output().shape))};
  }

 private:
  Record attributes_;
};

class Reshape final : public CopyingOp {
 public:
  Reshape(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "reshape"; }
  Record attributes() const override { return {{"shape", output().shape}}; }
  Cost cost() const override { return {}; }
  Expected reference(const InputValues& values, std::size_t /*output*/,
                     const Index& index) const override {
    return {.value = values.at(0, offset_of(index, output().shape))};
  }
  bool is_view() const override { return true; }
};

// What lies past the end of an axis.
enum class Border : std::uint8_t { kConstant, kEdge, kReflect, kWrap };
inline EnumWords words_of(Border /*enum*/) {
  return {"mode", {"constant", "edge", "reflect", "wrap"}};
}

// Adds elements at the ends of axes. A negative amount crops.
class Pad final : public CopyingOp {
 public:
  Pad(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "pad"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Shape& before() const { return before_; }  // of every dimension
  Border border() const { return border_; }
  double value() const { return value_; }

 private:
  Shape before_;
  Border border_;
  double value_;
};

}  // namespace layer_bench
