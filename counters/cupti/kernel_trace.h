#pragma once

#include <vector>

#include "counters/cupti/activity_records.h"
#include "counters/plugin.h"

namespace layer_bench::cupti {

struct TracedRun {
  std::vector<Operation> operations;
  double host_seconds = 0;  // from the launching call until the host knows that the run has ended
};

// How many kernels each step of a replay launches.
struct KernelCounts {
  std::size_t to_prepare = 0;
  std::size_t of_layer = 0;
};

struct Trace {
  std::vector<TracedRun> runs;  // all with the same kernels
  KernelCounts kernels;
};

// Both throw Failure. The first must have succeeded before the second is called.
void start_tracing();
Trace trace_runs(const LbHost& host, std::size_t runs);

void record_trace(const LbHost& host, const Trace& trace);

}  // namespace layer_bench::cupti
