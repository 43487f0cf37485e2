#pragma once

#include "cli/flags/command_table.h"

// The flags that several commands share.

namespace layer_bench {

constexpr auto kGooglesGroup =
    "Google Benchmark's flags, which BENCHMARK_FILTER and the like set too";
// What decides a network's layers.
void add_network_options(CLI::App& app, SweepOptions& options);

void add_ops(CLI::App& app, SweepOptions& options);
void add_cudnn(CLI::App& app, std::string& folder);
// The hidden flag with which the command starts its own worker.
CLI::Option* add_own_worker_flag(CLI::App& app, bool& is_worker);
// With --cudnn.
void add_device(CLI::App& app, RunOptions& options);
// The cache, the device, its threads and the counters.
void add_measuring_options(CLI::App& app, RunOptions& options);
// Whatever decides which cases run, and where, but for the networks and the filter.
void add_case_options(CLI::App& app, RunOptions& options);

void add_generated_weights(CLI::App& command, ProfileOptions& options);
void add_profile_options(CLI::App& app, ProfileOptions& options);

// All of the above but a profile's own, and all else that a run takes, but for its networks and
// Google Benchmark's flags.
void add_run_options(CLI::App& app, RunOptions& options);
void add_benchmark_flags(CLI::App& app, RunOptions& options);

}  // namespace layer_bench
