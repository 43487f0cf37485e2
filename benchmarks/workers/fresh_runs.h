#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/workers/worker.h"

namespace layer_bench {

struct FreshRuns {
  int processes = 1;
  int repetitions = 1;  // in each
  std::function<void(double fraction_done, const std::string& activity)> show_progress;
};

// For each case of the offer, a result from each repetition in each process, with its `process`.
// Those that were measured come first.
std::vector<std::vector<CaseResult>> measure_in_fresh_processes(Worker& worker, const Offer& offer,
                                                                const FreshRuns& runs);

}  // namespace layer_bench
