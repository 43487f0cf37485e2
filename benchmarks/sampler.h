#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/layer_cache.h"
#include "benchmarks/machine_probes.h"
#include "benchmarks/sampling.h"
#include "counters/plugin_set.h"
#include "results/case_time.h"
#include "results/run.h"

namespace layer_bench {

// How the message starts of a case that an earlier one's fault kept from running.
constexpr auto kNotRun = "not run: ";

struct Request {
  std::size_t case_index = 0;
  StoppingRule rule;
  bool wants_counters = true;
  bool wants_probes = false;
};

// How one engine did under `--algo best`.
struct Trial {
  std::string engine;
  std::optional<double> seconds;  // none if it could not run, or was wrong
  std::int64_t workspace_bytes = 0;
  double build_seconds = 0;
  std::string message;  // why it has no time
  bool was_wrong = false;
};

struct Answer {
  Outcome outcome = Outcome::kMeasured;
  std::string message;  // why it was not measured

  std::vector<std::string> kernels;
  std::string layout;  // of the output
  std::int64_t workspace_bytes = 0;
  double build_seconds = 0;
  std::vector<Trial> trials;  // the library's favourite first
  bool is_reference = false;
  bool is_transform = false;
  Samples samples;
  bool was_crowded = false;   // see CrowdingWatch
  std::vector<Visit> visits;  // none unless probes were wanted
  Readings readings;
};

// Sets a case up, checks its output, times it, and then lets the plugins count.
class Sampler {
 public:
  Sampler(Device& device, std::span<const Case> cases, const PluginSet& plugins)
      : device_(&device), cases_(cases), plugins_(&plugins), layers_(device) {}

  // A case that cannot run, or that goes wrong, is an answer too.
  Answer answer(const Request& request);

  // What it times for the heuristic. See LayerCache::layer_for.
  const BoundLayer& layer_for(std::size_t case_index) {
    return layers_.layer_for(cases_[case_index]);
  }

 private:
  Answer measure(const Request& request);
  const std::vector<Trial>& trials_for(const Case& wanted, const StoppingRule& rule);
  Trial try_engine(const Case& wanted, const std::string& engine, const StoppingRule& rule);

  Device* device_;
  std::span<const Case> cases_;
  const PluginSet* plugins_;
  LayerCache layers_;
  std::unique_ptr<MachineProbes> probes_;             // made when first wanted
  std::map<std::string, std::vector<Trial>> trials_;  // by work key, so that repetitions agree
  std::string breakdown_;                             // why no further case can run
};

// The time of a kernel that does nothing.
double measure_launch_seconds(Device& device);

}  // namespace layer_bench
