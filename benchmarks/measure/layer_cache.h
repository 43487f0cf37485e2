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
// modes share one set-up. The latest is kept whatever its size. Residents, which will be visited
// again, are the last to go.
class LayerCache {
 public:
  static constexpr std::int64_t kDefaultCapacity = std::int64_t{512} << 20U;
  static constexpr std::int64_t kResidentCapacity = kDefaultCapacity / 4 * 3;
  // Charged for each layer: compiled code, and rounding to pages.
  static constexpr std::int64_t kOverheadBytes = std::int64_t{4} << 20U;

  explicit LayerCache(Device& device, std::int64_t capacity = kDefaultCapacity)
      : device_(&device), capacity_(capacity) {}

  // With no engine named, the first of the library's that runs. Valid until the next call. Throws
  // Unsupported, before it allocates, if the device has no kernel or too little memory.
  const BoundLayer& layer_for(const Case& wanted, const std::string& engine = "",
                              bool is_resident = false);
  // The one that layer_for gave last, which then outlives its place here.
  std::shared_ptr<const BoundLayer> latest() const { return layers_.front().layer; }

  // The library's favourite first; none if it refuses the case. For a layer in its network, only
  // those that need no other conversions than the favourite.
  std::vector<std::string> engines_for(const Case& wanted);

  // How often it has had to bind a layer.
  std::int64_t misses() const { return misses_; }
  void clear() { layers_.clear(); }

 private:
  struct Entry {
    std::string key;  // of its kernel, with the engine
    std::shared_ptr<const BoundLayer> layer;
    bool is_resident = false;

    std::int64_t charge() const { return layer->bytes() + kOverheadBytes; }
  };

  void make_latest_resident();
  const Plan& full_plan(const Case& wanted);
  BoundLayer bind(const Op& op, const Candidate& candidate);
  BoundLayer bind_users(const Case& wanted);
  BoundLayer bind_engine(const Case& wanted, const std::string& engine);
  BoundLayer bind_first_that_runs(const Case& wanted);
  void make_room(const Op& op, const Candidate& candidate);
  void make_room(std::int64_t bytes, const std::string& parts);
  std::int64_t charged_bytes() const;

  Device* device_;
  std::int64_t capacity_;
  std::int64_t misses_ = 0;
  std::list<Entry> layers_;                   // the latest first
  std::pair<std::string, Plan> latest_plan_;  // by kernel key
};

}  // namespace layer_bench
