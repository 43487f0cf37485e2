#pragma once

#include <string>

#include "benchmarks/runner/options.h"

namespace layer_bench {

// A pipe can be read only once. If the path names one of the process's descriptors, as /dev/stdin
// and <(...) do, this puts a copy in memory in the pipe's place.
void keep_piped_input(const std::string& path);

// The same for every input, since each worker reads them anew. Throws InputError for a named pipe.
void keep_piped_inputs(const SweepOptions& options);

}  // namespace layer_bench
