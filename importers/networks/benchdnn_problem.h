#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/value.h"

// One problem descriptor of benchdnn's, such as mb8ic64ih56oc64kh3ph1n"res2a*3".
namespace layer_bench::benchdnn {

struct Problem {
  std::string name;  // empty if it has none
  std::int64_t repeats = 1;
  Record layer;         // its op, input and attributes
  std::string comment;  // on what could not be kept as it was
};

bool starts_like_a_problem(std::string_view word);

// A deconvolution is written as a convolution is. Throws InputError.
Problem read_problem(std::string_view word, bool is_transposed);

}  // namespace layer_bench::benchdnn
