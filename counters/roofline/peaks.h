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
  double fp4_over_fp8 = 0;  // how many times as fast a GPU multiplies in it; 0 if that is unknown

  // The rest is for a CPU. A write that the last-level cache can hold is not yet written back to
  // DRAM, so on some processors it costs no more than a read.
  std::optional<double> write_bytes_per_second;
  std::optional<double> cached_write_bytes_per_second;
  // Reads plus writes. On some processors they overlap, so that a copy beats the sum of their
  // times.
  std::optional<double> copy_bytes_per_second;
  std::int64_t cache_bytes = 0;
  // The threads' own caches. A layer that fits them whole writes nothing back while it is timed.
  std::int64_t core_cache_bytes = 0;
  // What two of a run's probes take on a machine that has these peaks; 0 if that is unknown.
  double compute_probe_seconds = 0;
  double memory_probe_seconds = 0;
};

}  // namespace layer_bench
