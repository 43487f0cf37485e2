#pragma once

#include "analysis/regressions/comparison.h"
#include "benchmarks/runner/growing_run.h"

namespace layer_bench {

// Measuring for a stored comparison: its new side, and a baseline that is good enough for its old.

// Measures all the cases a few times, and from then on only those that are undecided, beside a few
// unchanged ones as controls. Throws InputError, before it measures, if the sides cannot be
// compared.
// The gate is undecided if the run leaves out some of the old cases, unless the user has narrowed
// it.
Comparison check_against(const Summary& old_side, GrowingRun& now, const Rules& rules,
                         bool is_narrowed = false);

// Measures all the cases until their times are known well, or the run's time is spent.
Summary measure_baseline(GrowingRun& now);

}  // namespace layer_bench
