#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "counters/plugin.h"
#include "counters/readings.h"
#include "layers/ops/op.h"

namespace layer_bench {

// How plugins run a layer again. See LbHost.
struct Replay {
  std::string case_name;
  std::function<void()> prepare;
  std::function<void()> launch;
};

// Owns counter plugins, and is the host that they talk to.
class PluginSet {
 public:
  void add(const LbPlugin& plugin);

  // In the order of their first declaration.
  const std::vector<Metric>& metrics() const { return metrics_; }

  // Throws what the replay throws, or if a plugin breaks the interface's rules.
  Readings collect(const Op& op, const Replay& replay) const;

 private:
  std::vector<std::shared_ptr<const LbPlugin>> plugins_;
  std::vector<Metric> metrics_;
};

}  // namespace layer_bench
