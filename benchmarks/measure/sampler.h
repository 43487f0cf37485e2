#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/answer.h"
#include "benchmarks/measure/graph/network_sampler.h"
#include "benchmarks/measure/layer_cache.h"
#include "benchmarks/measure/machine_probes.h"
#include "counters/plugin_set.h"

namespace layer_bench {

// Sets a case up, checks its output, times it, and then lets the plugins count.
class Sampler {
 public:
  Sampler(Device& device, std::span<const Case> cases, PluginSource plugins)
      : device_(&device), cases_(cases), plugins_(std::move(plugins)), layers_(device) {}
  // The plugins must outlive it.
  Sampler(Device& device, std::span<const Case> cases, const PluginSet& plugins)
      : Sampler(device, cases, [&plugins]() -> const PluginSet& { return plugins; }) {}

  // A case that cannot run, or that goes wrong, is an answer too.
  Answer answer(const Request& request);

  // What it times for the heuristic. See LayerCache::layer_for.
  const BoundLayer& layer_for(std::size_t case_index) {
    return layers_.layer_for(cases_[case_index]);
  }

 private:
  Answer measure(const Request& request);
  void add_speedup(const Case& wanted, const BoundLayer& users, Readings& readings);

  Device* device_;
  std::span<const Case> cases_;
  PluginSource plugins_;
  LayerCache layers_;
  EngineTrials trials_{*device_, layers_};
  NetworkSampler networks_{*device_, cases_, plugins_, trials_};
  std::unique_ptr<MachineProbes> probes_;  // made when first wanted
  std::string breakdown_;                  // why no further case can run
};

// The time of a kernel that does nothing.
double measure_launch_seconds(Device& device);

}  // namespace layer_bench
