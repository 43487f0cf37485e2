#include "benchmarks/layer_cache.h"

#include <fmt/format.h>

#include <algorithm>

namespace layer_bench {

const BoundLayer& LayerCache::layer_for(const Case& wanted) {
  const std::string key = wanted.kernel_key();
  const auto found = std::ranges::find(layers_, key, [](const auto& entry) { return entry.first; });
  if (found != layers_.end()) {
    layers_.splice(layers_.begin(), layers_, found);
    return found->second;
  }
  make_room(wanted.op().cost().bytes());  // first, because a library may choke on a huge shape
  return layers_.emplace_front(key, bind_first_that_runs(wanted)).second;
}

// Planning is slow, so the other engines are asked for only if the favourite cannot run, as when
// its workspace does not fit. A wrong output is never a reason to go on.
BoundLayer LayerCache::bind_first_that_runs(const Case& wanted) {
  constexpr std::size_t kMostEngines = 16;
  const Op& op = wanted.op();
  std::string reason;
  for (const std::size_t count : {std::size_t{1}, kMostEngines}) {
    const Plan plan = device_->planner().plan(
        {.chain = {&op}, .layout = wanted.variant->layout, .max_candidates = count});
    if (plan.candidates.empty()) throw Unsupported(plan.refusal);
    for (const Candidate& candidate : plan.candidates) {
      try {
        make_room(BoundLayer::peak_bytes(op, candidate));
        return {*device_, op, candidate};
      } catch (const Unsupported& error) {
        if (reason.empty()) reason = error.what();
        layers_.clear();
      }
    }
  }
  throw Unsupported(reason);
}

void LayerCache::make_room(std::int64_t bytes) {
  while (!layers_.empty() && charged_bytes() > capacity_ - bytes) layers_.pop_back();
  if (bytes <= device_->available_bytes()) return;
  layers_.clear();
  const std::int64_t available = device_->available_bytes();
  if (bytes > available) {
    throw Unsupported(fmt::format("needs {} of memory, but {} is free", bytes_text(bytes),
                                  bytes_text(available)));
  }
}

std::int64_t LayerCache::charged_bytes() const {
  constexpr std::int64_t kOverhead = std::int64_t{4}
                                     << 20U;  // compiled code, and rounding to pages
  std::int64_t total = 0;
  for (const auto& [key, layer] : layers_) total += layer.bytes() + kOverhead;
  return total;
}

}  // namespace layer_bench
