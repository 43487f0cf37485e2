#pragma once

#include "benchmarks/sampling.h"
#include "cli/options.h"

namespace layer_bench {

// What --benchmark_min_time, --benchmark_min_warmup_time and --benchmark_dry_run ask for.
StoppingRule stopping_rule(const RunOptions& options);

}  // namespace layer_bench
