#pragma once

#include <memory>
#include <span>
#include <utility>

#include "counters/plugin.h"

// Lets a plugin be a C++ class with `kName`, `kMetrics` and `collect(layer, host)`.
namespace layer_bench {

template <class Plugin>
LbPlugin as_plugin(Plugin plugin) {
  return {.version = LB_PLUGIN_VERSION,
          .name = Plugin::kName,
          .metrics = Plugin::kMetrics.data(),
          .metric_count = Plugin::kMetrics.size(),
          .state = std::make_unique<Plugin>(std::move(plugin)).release(),
          .collect =
              [](void* state, const LbLayer* layer, const LbHost* host) {
                static_cast<Plugin*>(state)->collect(*layer, *host);
                return 0;
              },
          .close = [](void* state) { delete static_cast<Plugin*>(state); }};
}

inline void record_for_layer(const LbHost& host, const LbMetric& metric, double value,
                             LbSource source, std::span<const double> samples = {}) {
  const LbRecord record{.metric = metric.name,
                        .value = value,
                        .source = source,
                        .samples = samples.data(),
                        .sample_count = samples.size(),
                        .kernel = LB_WHOLE_LAYER};
  host.record(host.context, &record);
}

}  // namespace layer_bench
