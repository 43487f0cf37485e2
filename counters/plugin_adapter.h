#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

#include "counters/plugin.h"
#include "layers/kernel_launch.h"

// Lets a plugin be a C++ class with `kName`, `metrics()` and `collect(layer, host)`.
namespace layer_bench {

// What `collect` throws fails the case.
template <class Plugin>
LbPlugin as_plugin(std::unique_ptr<Plugin> plugin) {
  const std::span<const LbMetric> metrics = plugin->metrics();
  return {.version = LB_PLUGIN_VERSION,
          .name = Plugin::kName,
          .metrics = metrics.data(),
          .metric_count = metrics.size(),
          .state = plugin.release(),
          .collect =
              [](void* state, const LbLayer* layer, const LbHost* host) {
                try {
                  static_cast<Plugin*>(state)->collect(*layer, *host);
                  return 0;
                } catch (const std::exception& error) {
                  host->warn(host->context, error.what());
                  return 1;
                }
              },
          .close = [](void* state) { delete static_cast<Plugin*>(state); }};
}

// Leaves `collect` if a call to the host has failed. The host knows why.
inline void expect_success(int status) {
  if (status != 0) throw std::runtime_error("the layer did not run");
}

inline void run_and_wait(const LbHost& host) {
  expect_success(host.launch(host.context));
  expect_success(host.wait(host.context));
}

inline void record_for_kernel(const LbHost& host, std::int32_t kernel, const LbMetric& metric,
                              double value, LbSource source, std::span<const double> samples = {}) {
  const LbRecord record{.metric = metric.name,
                        .value = value,
                        .source = source,
                        .samples = samples.data(),
                        .sample_count = samples.size(),
                        .kernel = kernel};
  host.record(host.context, &record);
}

inline void record_for_layer(const LbHost& host, const LbMetric& metric, double value,
                             LbSource source, std::span<const double> samples = {}) {
  record_for_kernel(host, LB_WHOLE_LAYER, metric, value, source, samples);
}

inline void describe_kernel(const LbHost& host, std::int32_t number, const KernelLaunch& launch) {
  const LbKernel kernel{.number = number,
                        .name = launch.name.c_str(),
                        .grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
                        .block = {launch.block[0], launch.block[1], launch.block[2]},
                        .registers = launch.registers,
                        .shared_bytes = launch.shared_bytes};
  host.describe(host.context, &kernel);
}

}  // namespace layer_bench
