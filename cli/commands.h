#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/options.h"

namespace layer_bench {

enum ExitStatus : std::uint8_t { kFine = 0, kFailure = 1, kBadInput = 2 };

// Each throws InputError for bad usage or input.
ExitStatus run_command_line(const std::vector<std::string>& words);
ExitStatus run_command(const RunOptions& options);
ExitStatus describe_command(const DescribeOptions& options);
ExitStatus plan_command(const PlanOptions& options);
ExitStatus doctor_command(const DoctorOptions& options);

// A line on stderr, after the program's name.
void say(const std::string& message);

}  // namespace layer_bench
