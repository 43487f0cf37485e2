#pragma once

#include "support/progress_bar.h"

namespace layer_bench {

// A line on stderr, after the program's name.
void say(const std::string& message);

bool is_capable_terminal(int descriptor);

// It draws nothing unless stderr is a terminal.
ProgressBar progress_on_stderr();

}  // namespace layer_bench
