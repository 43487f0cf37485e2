#pragma once

#include "benchmarks/measure/sampling.h"
#include "benchmarks/runner/options.h"

namespace layer_bench {

// What --benchmark_min_time, --benchmark_min_warmup_time and --benchmark_dry_run ask for.
StoppingRule stopping_rule(const RunOptions& options);

// 0 for none. By default it allows for the times that the other flags ask for.
double case_timeout_seconds(const RunOptions& options);

// Of "90", "90s", "10m" or "1h". Throws InputError, which names the flag.
double seconds_of(const std::string& flag, std::string_view text);

}  // namespace layer_bench
