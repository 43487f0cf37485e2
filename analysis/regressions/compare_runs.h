#pragma once

#include "analysis/regressions/comparison.h"

namespace layer_bench {

// How many a side settle most cases at the usual threshold, on a machine that others share.
int enough_processes(const Platform& platform);

// For the comparison within one run, the sides are the same object. Throws InputError if they
// cannot be compared.
Comparison compare_runs(const Summary& old_side, const Summary& new_side, const Rules& rules);

}  // namespace layer_bench
