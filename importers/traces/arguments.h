#pragma once

#include <optional>
#include <string>
#include <vector>

#include "layers/dtype.h"
#include "layers/shape.h"
#include "support/value.h"

namespace layer_bench::traces {

// The arguments of one call, by position. What is asked for and was not recorded throws
// Unsupported.
class Arguments {
 public:
  explicit Arguments(Value recorded) : recorded_(std::move(recorded)) {}

  std::size_t count() const { return recorded_["dims"].items().size(); }
  bool is_tensor(std::size_t i) const;
  // A scalar is one element.
  Shape shape(std::size_t i = 0) const;
  std::vector<Shape> shapes_in_list(std::size_t i) const;
  bool has_dtype(std::size_t i) const;
  DType dtype(std::size_t i = 0) const;
  std::optional<Shape> strides(std::size_t i) const;
  // "nchw" or "nhwc", if its strides tell; else empty.
  std::string layout(std::size_t i) const;

  bool has_values() const { return !recorded_["values"].is_unknown(); }
  // Of a number, a flag or a list of them. Empty for None.
  std::vector<double> numbers(std::size_t i) const;
  Shape integers(std::size_t i) const;
  bool flag(std::size_t i) const { return integers(i) == Shape{1}; }

 private:
  const Value& item(const char* list, std::size_t i) const;

  Value recorded_;
};

}  // namespace layer_bench::traces
