#pragma once

#include "benchmarks/cases/filter.h"
#include "results/summary.h"

namespace layer_bench {

// Drops the cases that failed, since a failure that a baseline held would never fail a gate again.
// It says which, and warns of weak times. False if any had failed.
bool keep_acceptable_cases(Summary& runs);

struct BaselineChanges {
  std::size_t added = 0;
  std::size_t pruned = 0;
  bool has_failures = false;
};

// Puts the selected cases of the runs in place of the baseline's, with their layers and calls.
// Throws InputError if the runs are of another machine, or are a part that is to prune.
BaselineChanges update_baseline(Summary& baseline, Summary& runs, const Filter& filter,
                                bool prunes);

}  // namespace layer_bench
