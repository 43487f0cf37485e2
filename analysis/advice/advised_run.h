#pragma once

#include "benchmarks/runner/worker_pool.h"
#include "results/run.h"

namespace layer_bench {

// Profiles the pool's one variant, and then has its worker try the advice, which the run's context
// gets. Throws unless every layer that ran was right.
Run advised_run(WorkerPool& pool, const Manifest& manifest, double largest_error);

}  // namespace layer_bench
