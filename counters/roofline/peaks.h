#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "counters/readings.h"
#include "layers/dtype.h"

namespace layer_bench {

// How fast a machine computes and moves memory, as a share of how fast it did when its peaks were
// probed.
struct MachineSpeed {
  double compute = 1;
  double memory = 1;
};

// The most that a device can do. What is unknown is absent.
struct Peaks {
  // The least time for those needed flops and bytes, of which some are written.
  double floor_seconds(double flops, DType dtype, std::int64_t bytes, std::int64_t written_bytes,
                       const MachineSpeed& speed = {}) const;
  // None if it is unknown.
  std::optional<double> rate_in(DType dtype) const;

  std::map<DType, double> flops_per_second;
  std::optional<double> bytes_per_second;  // of reads; on a GPU, of writes too
  Source source = Source::kMeasured;

  // The rest is for a CPU. A write that the last-level cache can hold costs only the fetch of its
  // line, like a read. Beyond that, lines are also written back.
  std::optional<double> write_bytes_per_second;
  std::int64_t cache_bytes = 0;
  // The best times of two of a run's probes, taken in turns with the peaks; 0 if there are none.
  double compute_probe_seconds = 0;
  double memory_probe_seconds = 0;
};

}  // namespace layer_bench
