#pragma once

#include <string>

#include "cli/flags/command_table.h"

namespace layer_bench {

// A bash script that completes the program's commands and options, and the values of some.
std::string bash_completion(const CLI::App& app);

}  // namespace layer_bench
