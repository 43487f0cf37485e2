#pragma once

#include <array>
#include <span>

#include "counters/metrics.h"
#include "layers/device.h"

namespace layer_bench {

// A layer's GPU kernels, and the occupancy that their registers and shared memory allow. That also
// stands for the achieved occupancy until a later plugin measures it. It needs no profiler.
class LaunchPlugin {
 public:
  static constexpr auto kName = "launches";

  explicit LaunchPlugin(Device& device) : device_(&device) {}

  static std::span<const LbMetric> metrics() { return kMetrics; }
  void collect(const LbLayer& layer, const LbHost& host) const;

 private:
  static constexpr std::array kMetrics{metrics::kOccupancy, metrics::kTheoreticalOccupancy};

  Device* device_;
};

}  // namespace layer_bench
