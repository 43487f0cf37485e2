#pragma once

#include "analysis/regressions/comparison.h"

namespace layer_bench {

// For the comparison within one run, the sides are the same object. Throws InputError if they
// cannot be compared.
Comparison compare_runs(const Summary& old_side, const Summary& new_side, const Rules& rules);

}  // namespace layer_bench
