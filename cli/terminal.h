#pragma once

#include "results/progress_bar.h"

namespace layer_bench {

bool is_capable_terminal(int descriptor);

// It draws nothing unless stderr is a terminal.
ProgressBar progress_on_stderr();

}  // namespace layer_bench
