#pragma once

#include <array>
#include <span>
#include <utility>

#include "counters/metrics.h"
#include "counters/roofline/peaks.h"

namespace layer_bench {

// The least time in which the device's peaks let a layer run, and where its two roofs meet.
class RooflinePlugin {
 public:
  static constexpr auto kName = "roofline";
  static constexpr std::array kMetrics{metrics::kFloorSeconds, metrics::kRidge};

  explicit RooflinePlugin(Peaks peaks) : peaks_(std::move(peaks)) {}

  static std::span<const LbMetric> metrics() { return kMetrics; }
  void collect(const LbLayer& layer, const LbHost& host) const;

 private:
  Peaks peaks_;
};

}  // namespace layer_bench
