#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "layers/dtype.h"
#include "layers/shape.h"
#include "support/value.h"

namespace layer_bench {

// What a tensor is, without its values or its layout.
struct TensorSpec {
  Shape shape;
  DType dtype = DType::kFp32;

  std::int64_t elements() const { return product(shape); }
  std::int64_t bytes() const { return checked_multiply(elements(), bytes_per_element(dtype)); }
};

enum class Role : std::uint8_t {
  kData,       // comes from another layer
  kParameter,  // learned, and counted in `params`
  kStatistic,  // stored with the layer but not learned
};

// A fraction between 0 and 1 that depends only on its argument.
using Random = std::function<double(std::int64_t)>;

struct Operand : TensorSpec {
  Role role = Role::kData;
  // Generated values lie between these multiples of the dtype's unit, which keep outputs near 1.
  double low = -1;
  double high = 1;
  double step = 0;  // if set, they are multiples of it
  // For an op whose work depends on its data, in place of the above.
  std::function<double(std::int64_t offset, const Random&)> generate;
};

// What one run of a layer costs on any device.
struct Cost {
  std::int64_t params = 0;
  std::int64_t macs = 0;   // padding taps included
  std::int64_t flops = 0;  // the textbook count
  std::int64_t read_bytes = 0;
  std::int64_t write_bytes = 0;
  // What no kernel can avoid: taps inside the input, and elements that some output depends on.
  std::int64_t needed_flops = 0;
  std::int64_t needed_bytes = 0;
  std::int64_t weight_bytes = 0;  // of all that the layer stores, whether a run reads it or not

  std::int64_t bytes() const { return checked_add(read_bytes, write_bytes); }
};

// The values of an op's inputs, by row-major offset.
class InputValues {
 public:
  virtual ~InputValues() = default;
  virtual double at(std::size_t input, std::int64_t offset) const = 0;
};

// One output element in fp64, with what tells how far rounding may move it.
struct Expected {
  double value = 0;
  std::int64_t terms = 0;  // how many were summed; 0 for a copy, which must be exact
  double sum_of_squares = 0;

  void add(double term) {
    value += term;
    sum_of_squares += term * term;
    ++terms;
  }
};

using ExpectedElements = std::map<std::int64_t, Expected>;  // by row-major offset

struct Packing;

// An operation with its attributes and operands fixed. Its constructor is its shape rule, and
// throws InputError for shapes that do not fit.
class Op {
 public:
  virtual ~Op() = default;

  virtual std::string name() const = 0;
  virtual Record attributes() const { return {}; }
  virtual Cost cost() const = 0;
  virtual Expected reference(const InputValues& values, std::size_t output,
                             const Index& index) const = 0;
  // The elements of that output to check, by offset: by default those that were sampled, whose
  // offsets rise.
  virtual ExpectedElements references(const InputValues& values, std::size_t output,
                                      std::span<const std::int64_t> sampled) const;
  // For an op whose second input holds indices: the size of the axis along which the index at that
  // offset chooses. It is 0 for any other op.
  virtual std::int64_t choices_of_index(std::int64_t /*offset*/) const { return 0; }
  // False if int8 and fp8 would need quantisation scales that the op does not have.
  virtual bool has_8_bit_form() const { return true; }
  // True if it can work on indices and masks, in int32 and int64.
  virtual bool has_index_form() const { return false; }
  // Why no device can run it; empty for a real op.
  virtual std::string why_missing() const { return ""; }
  virtual bool has_known_cost() const { return true; }
  // False if its generated inputs would give infinities or denormals in its dtype.
  virtual bool stays_in_range() const { return true; }
  // False for an input that only lends its shape.
  virtual bool reads(std::size_t /*input*/) const { return true; }

  // Null unless it is a product whose weights are in a narrow format.
  virtual const Packing* packing() const { return nullptr; }

  // True if the least change of an input can change an output altogether, as in a comparison.
  virtual bool is_decision() const { return false; }

  // A view only relabels its input: it has no kernel and costs nothing.
  virtual bool is_view() const { return false; }

  const std::vector<Operand>& inputs() const { return inputs_; }  // the data first
  const std::vector<TensorSpec>& outputs() const { return outputs_; }
  const TensorSpec& input() const { return inputs_.front(); }
  const TensorSpec& output() const { return outputs_.front(); }
  DType dtype() const { return input().dtype; }

  // Equal for ops that do the same work.
  std::string signature() const;

 protected:
  explicit Op(const TensorSpec& data) : inputs_{{data}} {}
  explicit Op(std::vector<Operand> data) : inputs_(std::move(data)) {}

  void add_input(Operand operand) { inputs_.push_back(std::move(operand)); }
  void add_output(Shape shape) { outputs_.push_back({std::move(shape), dtype()}); }
  void add_output(Shape shape, DType dtype) { outputs_.push_back({std::move(shape), dtype}); }

  // The cost of moving each operand once and doing `flops`, all of it needed.
  Cost cost_with_flops(std::int64_t flops) const;
  // The cost of an op that computes nothing, and reads only that many bytes.
  Cost cost_of_reading(std::int64_t bytes) const;

 private:
  std::vector<Operand> inputs_;
  std::vector<TensorSpec> outputs_;
};

// An op that only moves elements, and so takes any dtype.
class CopyingOp : public Op {
 public:
  Cost cost() const override { return cost_with_flops(0); }
  bool has_index_form() const final { return true; }

 protected:
  using Op::Op;
};

// An op whose elements can only be worked out together, as those of a sort or a recurrence can. Its
// `references` may add elements that matter, and leave out those that would take too long.
class WholeOp : public Op {
 public:
  Expected reference(const InputValues& values, std::size_t output, const Index& index) const final;
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override = 0;

 protected:
  using Op::Op;
};

// A kernel trusts its indices. This names the first that lies outside its tensor; empty if none
// does.
std::string index_fault(const Op& op, const InputValues& values);

// Throws InputError unless there are that many.
void expect_tensors(const std::vector<Operand>& data, std::size_t count);

}  // namespace layer_bench
