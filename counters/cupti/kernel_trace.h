#pragma once

#include <vector>

#include "counters/cupti/activity_records.h"
#include "counters/plugin.h"

namespace layer_bench::cupti {

struct TracedRun {
  Activity activity;
  double host_seconds = 0;  // from the launching call until the host knows that the run has ended
};

// Runs the layer that many times under CUPTI's activity tracing. Every run has the same kernels.
// Throws Failure.
std::vector<TracedRun> trace_runs(const LbHost& host, int runs);

void record_trace(const LbHost& host, const std::vector<TracedRun>& runs);

// Throws Failure if nothing can be traced in this process.
void start_tracing();

}  // namespace layer_bench::cupti
