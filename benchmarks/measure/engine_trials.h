#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/measure/layer_cache.h"
#include "benchmarks/measure/sampling.h"

namespace layer_bench {

// How one engine did under `--algo best`.
struct Trial {
  std::string engine;
  std::optional<double> seconds;  // its least sample; none if it could not run, or was wrong
  std::int64_t workspace_bytes = 0;
  double build_seconds = 0;
  std::string message;  // why it has no time
  bool was_wrong = false;
};

// Null if none ran. Another engine must beat the favourite by more than samples usually vary.
const Trial* winner_of(const std::vector<Trial>& trials);

// An engine's trial has left the device unusable. A fresh process can go on without that engine.
class FaultyEngine : public std::runtime_error {
 public:
  FaultyEngine(std::string key, const std::string& cause)
      : std::runtime_error(cause), key_(std::move(key)) {}
  const std::string& key() const { return key_; }  // names the work and the engine

 private:
  std::string key_;
};

// Checks and briefly times each engine of a layer, alone.
class EngineTrials {
 public:
  EngineTrials(Device& device, LayerCache& layers) : device_(&device), layers_(&layers) {}

  // The library's favourite first. They are made once, so that repetitions agree. The winner must
  // be timed afresh, or its luck here would be reported as its time.
  const std::vector<Trial>& of(const Case& wanted, const StoppingRule& rule);

  // The first of the layer's engines, other than those, that runs right alone; empty if none does.
  std::string first_that_runs(const Case& wanted, const std::vector<std::string>& except);

  // These get no trial. Each is a FaultyEngine's key, with its cause.
  void pass_over(const Record& faulty_engines);

  // Gives back the memory that the trials took.
  void release() { layers_->clear(); }

 private:
  void run_off(const Case& wanted, const StoppingRule& rule, std::vector<Trial>& trials);
  Trial try_engine(const Case& wanted, const std::string& engine, const StoppingRule& rule);

  Device* device_;
  LayerCache* layers_;
  std::map<std::string, std::vector<Trial>> trials_;  // by work key
  std::map<std::string, std::string> faults_;
};

}  // namespace layer_bench
