#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "benchmarks/measure/sampler.h"
#include "benchmarks/runner/options.h"
#include "counters/standard_plugins.h"

namespace layer_bench {

// What a device can do with one number of threads.
struct Capacity {
  DeviceDescription device;
  Peaks peaks;
  double launch_seconds = 0;
};

// The device, with its plugins and its sampler. A process has one team of threads, so each number
// of them (0 for the default) closes the device and opens it again.
class DeviceSession {
 public:
  explicit DeviceSession(const RunOptions& options);

  // Each is valid until another number of threads is asked for.
  Device& device_for(int threads);
  const PluginSet& plugins_for(int threads);
  Sampler& sampler_for(int threads, std::span<const Case> cases);

  const Capacity& capacity_for(int threads);

 private:
  std::string device_name_;
  bool probes_peaks_;
  CounterOptions counters_;
  std::map<int, Capacity> capacities_;

  int threads_ = 0;
  std::unique_ptr<Device> device_;
  std::optional<PluginSet> plugins_;
  std::optional<Sampler> sampler_;
};

}  // namespace layer_bench
