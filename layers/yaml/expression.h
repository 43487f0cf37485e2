#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "layers/yaml/document.h"
#include "support/value.h"

// What a value in a network file means: a number, a flag, arithmetic, or text with $names in it.
namespace layer_bench::yaml {

// Gives the value of `$name`, or throws InputError. A dotted name that nothing has is unknown.
using Lookup = std::function<Value(const std::string& name)>;

// Keeps values that are held together from filling the memory, as parameters would that each hold
// the one before twice.
class ValueBudget {
 public:
  // Throws InputError once they are too large, or if this one is too deep.
  void spend(const Value& value, int depth = 0);

 private:
  std::int64_t size_ = 0;
};

// A lookup for values that may name nothing.
Value no_variables(const std::string& name);

// Sizes divide to a whole number, toward zero, and real values exactly: 3/2 is 1, or 1.5.
enum class Division : std::uint8_t { kWhole, kExact };

// Text made only of numbers, $names, + - * / %, min, max and brackets is computed, and so is
// `a..b`, which gives a list. Any other text is interpolated.
Value evaluate(std::string_view text, const Lookup& lookup, Division division = Division::kWhole);

// The same for a scalar, or a list of any depth. Errors carry the node's place.
Value evaluate(const Node& node, const Lookup& lookup, Division division = Division::kWhole);

// The value of a variable, which may be used as a size and as a real value. A number that differs
// between the two keeps both, and only `evaluate` and `interpolate` can read it.
Value evaluate_variable(const Node& node, const Lookup& lookup);

// Replaces each `$name` or `${name}` with its value.
std::string interpolate(std::string_view text, const Lookup& lookup);

}  // namespace layer_bench::yaml
