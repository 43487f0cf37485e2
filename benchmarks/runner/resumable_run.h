#pragma once

#include "benchmarks/runner/options.h"
#include "results/run.h"
#include "support/errors.h"

namespace layer_bench {

// From a command line to its console and its file, afresh or from the journal of a run that was
// interrupted. `page_of` makes the HTML for --html. Throws InputError for bad usage or input.
ExitStatus run_to_outputs(const RunOptions& options, std::string (*page_of)(Run));

}  // namespace layer_bench
