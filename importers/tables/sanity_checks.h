#pragma once

#include <string>

#include "results/io/run_file.h"

namespace layer_bench {

// The published tables name no GPU, so only the user can.
void set_target(Run& run, const std::string& name, const Value& peaks);

// Flags, afresh, each row of an imported run that cannot be true, and sums them up in its context.
void flag_impossible_rows(Run& run);

}  // namespace layer_bench
