#pragma once

#include "cli/flags/command_table.h"

namespace layer_bench {

// Makes --help fit 80 columns, and start with the commands and the options that most people need.
// The commands that are added afterwards get the same.
void format_help(CLI::App& app);

}  // namespace layer_bench
