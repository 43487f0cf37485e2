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
  std::function<void()> wait;
  std::string math_type;  // if it is not the op's dtype: see math_type_of
};

// Owns counter plugins, and is the host that they talk to.
class PluginSet {
 public:
  // Throws InputError if the plugin is incomplete, or takes a name that is not free.
  void add(const LbPlugin& plugin);

  std::vector<std::string> names() const;

  // In the order of their first declaration.
  const std::vector<Metric>& metrics() const { return metrics_; }

  // Throws if a plugin fails, or breaks the interface's rules.
  Readings collect(const Op& op, const Replay& replay) const;

 private:
  std::vector<std::shared_ptr<const LbPlugin>> plugins_;
  std::vector<Metric> metrics_;
};

}  // namespace layer_bench
