#pragma once

#include <array>
#include <span>

#include "counters/metrics.h"

namespace layer_bench {

// The share of the threads' time that goes to work while a layer runs.
class CpuOccupancyPlugin {
 public:
  static constexpr auto kName = "cpu_occupancy";
  static constexpr std::array kMetrics{metrics::kOccupancy};

  explicit CpuOccupancyPlugin(int threads) : threads_(threads) {}

  static std::span<const LbMetric> metrics() { return kMetrics; }
  void collect(const LbLayer& layer, const LbHost& host) const;

 private:
  int threads_;
};

}  // namespace layer_bench
