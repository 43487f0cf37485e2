#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/cases/case.h"
#include "benchmarks/measure/bound_layer.h"

namespace layer_bench {

// After a fault such as an illegal address, every call to a GPU fails until the process ends.
bool still_works(Device& device);

// The `fallback` of an engine that takes another's place.
std::string could_not_run(const std::string& engine, const std::string& cause);

// Keeps the layers that were used last, up to a number of bytes, so that repetitions and cache
// modes share one set-up. The latest is kept whatever its size.
class LayerCache {
 public:
  static constexpr std::int64_t kDefaultCapacity = std::int64_t{512} << 20U;
  // Charged for each layer: compiled code, and rounding to pages.
  static constexpr std::int64_t kOverheadBytes = std::int64_t{4} << 20U;

  explicit LayerCache(Device& device, std::int64_t capacity = kDefaultCapacity)
      : device_(&device), capacity_(capacity) {}

  // With no engine named, the first of the library's that runs. Valid until the next call. Throws
  // Unsupported, before it allocates, if the device has no kernel or too little memory.
  const BoundLayer& layer_for(const Case& wanted, const std::string& engine = "");

  // The library's favourite first; none if it refuses the case. For a layer in its network, only
  // those that need no other conversions than the favourite.
  std::vector<std::string> engines_for(const Case& wanted);

  void clear() { layers_.clear(); }

 private:
  const Plan& full_plan(const Case& wanted);
  BoundLayer bind(const Op& op, const Candidate& candidate);
  BoundLayer bind_engine(const Case& wanted, const std::string& engine);
  BoundLayer bind_first_that_runs(const Case& wanted);
  void make_room(std::int64_t bytes, const std::string& parts);
  std::int64_t charged_bytes() const;

  Device* device_;
  std::int64_t capacity_;
  std::list<std::pair<std::string, BoundLayer>>
      layers_;                                // by kernel key and engine, the latest first
  std::pair<std::string, Plan> latest_plan_;  // by kernel key
};

}  // namespace layer_bench
