#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "benchmarks/measure/graph/stored_values.h"
#include "layers/network.h"
#include "layers/planner.h"
#include "results/run.h"

namespace layer_bench {

struct Schedule;
class UserKernel;

// A variant with its network, as the process that measures it holds it.
struct LoadedVariant {
  std::string name() const {
    return variant_name(network->name, settings, network->default_params);
  }
  // 0 for all that the process may use.
  int threads() const { return settings.threads.value_or(0); }
  // As a run stores it, with every layer selected. See work_of for the peaks.
  Variant stored(const Value& peaks) const;

  // The same, with only those of its layers selected.
  Variant stored(const Value& peaks, std::span<const Layer> selected) const;

  std::shared_ptr<const Network> network;
  Settings settings;
  std::string point;                   // of a sweep file, if any
  std::vector<std::string> arguments;  // that ask for this variant alone

  // With a user's kernel, the layers that it declines keep the library's cases.
  std::shared_ptr<const UserKernel> user_kernel;
  std::set<std::string> accepted_layers;

  // The rest is for `profile`, whose layers run in their network.
  std::map<std::string, std::string> engines;  // by layer, in place of the library's favourites
  std::function<StoredValues()> read_values;   // null if the network's file holds none
  std::shared_ptr<const Schedule> schedule;    // once there is one, `network` has its conversions
};

// One layer of a variant. It becomes one benchmark.
struct Case {
  Case(std::shared_ptr<const LoadedVariant> of, const Layer& which, std::string only_engine = "");

  // One of the cases that this one stands for under `--algo all`.
  Case with_engine(const std::string& only_engine) const;

  // What a user's kernel is set against. It keeps the name.
  Case with_library() const;

  const Op& op() const { return *layer->op; }
  std::size_t index() const { return layer - variant->network->layers.data(); }  // in its network
  // The variant's, but for what the layer pins.
  Settings settings() const;
  LayoutChoice layout() const { return layer->layout_under(variant->settings.layout); }
  // Equal for cases that one kernel serves, and for those whose samples would be alike.
  std::string kernel_key() const;
  std::string work_key() const;
  // Equal for cases that are measured once for all, if any may be.
  std::string sharing_key(bool shares) const {
    return shares && !variant->settings.profile ? work_key() : name;
  }

  std::shared_ptr<const LoadedVariant> variant;
  const Layer* layer;             // which the variant's network owns
  std::string engine;             // empty unless the case is for that one
  const UserKernel* user_kernel;  // null for the library's
  std::string name;
  std::vector<std::string> variant_names;  // its own, and others that have this very case
};

}  // namespace layer_bench
