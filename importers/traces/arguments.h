#pragma once

#include <optional>
#include <string>
#include <vector>

#include "layers/dtype.h"
#include "layers/shape.h"
#include "support/errors.h"
#include "support/value.h"

namespace layer_bench::traces {

// A call on a tensor with no elements does nothing.
class EmptyTensor : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

// The arguments of one call, by position. `recorded` has lists with an item for each: `dims`,
// `types`, `strides` and `values`. What is asked for and was not recorded throws
// Unsupported.
class Arguments {
 public:
  explicit Arguments(Value recorded) : recorded_(std::move(recorded)) {}

  std::size_t count() const { return recorded_["dims"].items().size(); }
  bool is_tensor(std::size_t i) const;
  // A scalar is one element.
  Shape shape(std::size_t i = 0) const;
  // It may be 0.
  std::int64_t elements(std::size_t i) const;
  // What it has in memory: 1 along each dimension whose stride is 0.
  Shape stored_shape(std::size_t i) const;
  // Without the empty ones.
  std::vector<Shape> shapes_in_list(std::size_t i) const;
  bool is_list(std::size_t i) const { return item("types", i) == "TensorList"; }
  bool is_bool(std::size_t i) const { return item("types", i) == "bool"; }
  bool has_sparse_tensor() const;
  bool has_dtype(std::size_t i) const;
  DType dtype(std::size_t i = 0) const;
  // The one that a dtype argument asks for. None for None.
  std::optional<DType> dtype_asked(std::size_t i) const;
  // What PyTorch computes in, from those arguments: tensors and Python's numbers.
  DType promoted(std::initializer_list<std::size_t> operands) const;
  std::optional<Shape> strides(std::size_t i) const;
  // "nchw" or "nhwc", if its strides tell; else empty.
  std::string layout(std::size_t i) const;

  bool has_values() const { return !recorded_["values"].is_unknown(); }
  // Of a number, a flag or a list of them. Empty for None.
  std::vector<double> numbers(std::size_t i) const;
  Shape integers(std::size_t i) const;
  bool flag(std::size_t i) const { return integers(i) == Shape{1}; }

  // Whether the operator writes into its first argument.
  bool is_in_place() const { return is_in_place_; }
  void set_in_place(bool is_in_place) { is_in_place_ = is_in_place; }

  void add_inner_call(std::string name, Arguments call);
  // Those of that name, or all if it is empty.
  std::vector<Arguments> inner_calls(const std::string& name = "") const;

 private:
  const Value& item(const char* list, std::size_t i) const;

  Value recorded_;
  bool is_in_place_ = false;
  std::vector<std::string> inner_names_;
  std::vector<Arguments> inner_calls_;
};

}  // namespace layer_bench::traces
