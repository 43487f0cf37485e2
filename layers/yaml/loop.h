#pragma once

#include <string>
#include <vector>

#include "layers/yaml/expression.h"
#include "support/value.h"

namespace layer_bench::yaml {

// One copy of an entry under `layers`.
struct Iteration {
  Record variables;
  std::string suffix;  // such as ".2"; empty if the entry has no loop
};

struct Loop {
  std::vector<Iteration> iterations;
  bool is_chain = false;  // `repeat` feeds each copy the last one's output; `for` does not
};

// Reads an entry's `repeat` or `for`. With neither, the loop runs once.
Loop read_loop(const Node& entry, const Lookup& lookup);

}  // namespace layer_bench::yaml
