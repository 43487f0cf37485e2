#include "benchmarks/measure/graph/memory_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "layers/planner.h"

namespace layer_bench {

Placement place(const std::vector<Lifetime>& lifetimes) {
  std::vector<std::size_t> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return lifetimes[i].first; });

  Placement placement{.offsets = std::vector<std::int64_t>(lifetimes.size())};
  std::map<std::int64_t, Lifetime> live;  // by offset
  for (const std::size_t i : order) {
    Lifetime next = lifetimes[i];
    if (next.bytes == 0) continue;
    next.bytes =
        checked_multiply(divide_rounding_up(next.bytes, kBufferAlignment), kBufferAlignment);
    std::erase_if(live, [&](const auto& entry) { return entry.second.last < next.first; });
    std::int64_t offset = 0;
    for (const auto& [start, other] : live) {
      if (start - offset >= next.bytes) break;
      offset = start + other.bytes;
    }
    live[offset] = next;
    placement.offsets[i] = offset;
    placement.bytes = std::max(placement.bytes, checked_add(offset, next.bytes));
  }
  return placement;
}

MemoryPlan::MemoryPlan(const Schedule& schedule) : bytes_in_use(schedule.steps.size()) {
  const std::size_t end = schedule.steps.size() - 1;
  for (const Schedule::Slot& slot : schedule.slots) {
    lifetimes.push_back({.bytes = slot.layout.bytes, .last = slot.is_given ? end : 0});
    if (slot.is_given) given_bytes = checked_add(given_bytes, slot.layout.bytes);
  }
  for (std::size_t i = 0; i <= end; ++i) {
    const Schedule::Step& step = schedule.steps[i];
    for (const std::size_t slot : step.inputs) {
      lifetimes[slot].last = std::max(lifetimes[slot].last, i);
    }
    for (const std::size_t slot : step.outputs) lifetimes[slot].first = lifetimes[slot].last = i;
    lifetimes.push_back({step.candidate ? step.candidate->workspace_bytes : 0, i, i});
  }
  for (const std::string& name : schedule.results) lifetimes[schedule.slot_of.at(name)].last = end;
  placement = place(lifetimes);
  for (const Lifetime& each : lifetimes) {
    for (std::size_t i = each.first; i <= each.last; ++i) bytes_in_use[i] += each.bytes;
  }
}

}  // namespace layer_bench
