#pragma once

#include <array>

#include "counters/metrics.h"
#include "counters/plugin_adapter.h"

namespace layer_bench {

// The textbook flops, and the traffic of moving each operand once.
struct ModelPlugin {
  static constexpr auto kName = "model";
  static constexpr std::array kMetrics{metrics::kFlops, metrics::kDramReadBytes,
                                       metrics::kDramWriteBytes};

  static std::span<const LbMetric> metrics() { return kMetrics; }
  static void collect(const LbLayer& layer, const LbHost& host) {
    const auto record = [&](const LbMetric& metric, std::int64_t count) {
      record_for_layer(host, metric, static_cast<double>(count), LB_MODELLED);
    };
    record(metrics::kFlops, layer.flops);
    record(metrics::kDramReadBytes, layer.read_bytes);
    record(metrics::kDramWriteBytes, layer.write_bytes);
  }
};

}  // namespace layer_bench
