#pragma once

#include <string>

#include "results/io/run_file.h"

namespace layer_bench::traces {

// The trace's own times. A row has the name that the same layer gets when the trace is run as a
// network, which is called `name` unless that is empty. Throws InputError.
Run run_of_trace(const std::string& path, const std::string& name);

}  // namespace layer_bench::traces
