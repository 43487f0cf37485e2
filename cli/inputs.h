#pragma once

#include <vector>

#include "benchmarks/sweep.h"
#include "cli/options.h"

// From options to the networks and cases that they ask for.
namespace layer_bench {

// With no network and no layer, the shipped ones.
Sweep load_sweep(const NetworkOptions& options);

// Views included. Throws InputError if none is left.
std::vector<Case> select_cases(const RunOptions& options);

}  // namespace layer_bench
