#pragma once

#include "benchmarks/runner/options.h"
#include "support/errors.h"

namespace layer_bench {

// Makes this process the worker of that command line, until its parent hangs up. It lies here,
// above benchmarks/, because a worker also reads imported networks and tries advice.
ExitStatus serve_as_worker(RunOptions options);

}  // namespace layer_bench
