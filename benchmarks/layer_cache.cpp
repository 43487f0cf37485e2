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
  const Op& op = wanted.op();
  make_room(op.cost().bytes());  // first, because a library may choke on a huge shape
  Plan plan = device_->planner().plan({.chain = {&op}, .layout = wanted.variant->layout});
  if (plan.candidates.empty()) throw Unsupported(plan.refusal);
  Candidate& favourite = plan.candidates.front();
  make_room(BoundLayer::peak_bytes(op, favourite));
  return layers_.emplace_front(key, BoundLayer(*device_, op, std::move(favourite))).second;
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
