#pragma once

#include "counters/plugin.h"

// The counters of every row. docs/counters.md defines them.
namespace layer_bench::metrics {

constexpr LbMetric kFlops{"flops", "flop"};
constexpr LbMetric kDramReadBytes{"dram_read_bytes", "B"};
constexpr LbMetric kDramWriteBytes{"dram_write_bytes", "B"};
constexpr LbMetric kOccupancy{"achieved_occupancy", "%"};
constexpr LbMetric kFloorSeconds{"roofline_floor_seconds", "s"};
constexpr LbMetric kRidge{"roofline_ridge", "flop/B"};

constexpr LbMetric kIntensity{"arithmetic_intensity", "flop/B"};
constexpr LbMetric kMemoryBound{"memory_bound", "flag"};
constexpr LbMetric kThroughput{"arithmetic_throughput", "GFLOP/s"};
constexpr LbMetric kRooflinePercent{"roofline_percent", "%"};

}  // namespace layer_bench::metrics
