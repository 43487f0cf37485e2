#pragma once

#include <exception>
#include <map>
#include <memory>
#include <span>

#include "benchmarks/measure/answer.h"
#include "benchmarks/measure/graph/checked_pass.h"
#include "benchmarks/measure/machine_probes.h"
#include "counters/plugin_set.h"

namespace layer_bench {

// Opens the plugins, unless they are open. Once CUPTI is attached to a process every launch costs
// the host more, so a network is timed first.
using PluginSource = std::function<const PluginSet&()>;

// Answers for layers that run in their network. One measurement of a network serves each of its
// layers once; a layer that asks again gets the next.
class NetworkSampler {
 public:
  NetworkSampler(Device& device, std::span<const Case> cases, PluginSource plugins,
                 EngineTrials& trials)
      : device_(&device), cases_(cases), plugins_(std::move(plugins)), trials_(&trials) {}

  // Throws whatever keeps the whole network from running. `probes` may be null.
  Answer answer(const Case& wanted, const Request& request, MachineProbes* probes);

 private:
  // What is found out about a layer only once.
  struct LayerProgress {
    std::vector<Trial> trials;
    std::vector<std::string> failed_engines;
    std::string fallback;  // why the first of them failed
    std::optional<double> alone_seconds;
    Readings readings;
    std::size_t answers_given = 0;
  };

  struct Progress {
    std::map<std::string, std::string> engines;  // by layer, in place of the library's favourites
    std::shared_ptr<const Schedule> schedule;    // with those engines
    std::vector<LayerProgress> layers;
    bool has_counters = false;
    std::vector<std::vector<Answer>> measurements;
    std::exception_ptr failure;
  };

  struct Bound {
    Bound(Device& device, const LoadedVariant& of, const std::shared_ptr<const Schedule>& schedule);

    // What planning alone tells.
    Answer answer_for(std::size_t step) const;

    const LoadedVariant* variant;
    BoundNetwork network;
    bool has_stored_weights = false;
    NetworkCheck check;
    Kernel graph;
    std::string why_no_graph;
  };

  void choose_engines(const Case& wanted, const StoppingRule& rule, Progress& progress);
  void reschedule(const LoadedVariant& variant, Progress& progress);
  void bind(const Case& wanted, Progress& progress);
  void look_at_each_layer(const StoppingRule& rule, Progress& progress) const;
  std::vector<Answer> measure(const Case& wanted, const Request& request, MachineProbes* probes,
                              Progress& progress);

  Device* device_;
  std::span<const Case> cases_;
  PluginSource plugins_;
  EngineTrials* trials_;
  std::map<const LoadedVariant*, Progress> progress_;
  std::unique_ptr<Bound> bound_;  // the latest
};

}  // namespace layer_bench
