#pragma once

#include <string>
#include <vector>

#include "cli/flags/command_table.h"

namespace layer_bench {

// For `check` and `baseline save`, which start runs of their own.

void add_measuring_flags(CLI::App& command, MeasuringOptions& options);

// Whether the flags name networks, and so need no stored command.
bool names_networks(const MeasuringOptions& options);

// Whether they say which cases run, and not only where.
bool chooses_cases(const MeasuringOptions& options);

// The same command without its --op, --benchmark_filter and --shard.
std::vector<std::string> without_selection(std::vector<std::string> command);

// The run that measures the cases of a stored command, with each given flag in place of that
// command's. Only what chooses cases and the device is taken from it, so a stored file never loads
// a library or writes a file. Throws InputError.
RunOptions run_to_measure(const MeasuringOptions& options, std::vector<std::string> stored);

}  // namespace layer_bench
