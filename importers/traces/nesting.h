#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "importers/traces/events.h"

namespace layer_bench::traces {

constexpr std::size_t kNone = SIZE_MAX;

// Which event lies inside which. Events go by their places in their list, which this sorts so that
// each comes after those around it.
template <class Event>
class Nesting {
 public:
  explicit Nesting(std::vector<Event>& events) : events_(events) {
    std::ranges::stable_sort(events, {}, [](const Span& each) {
      return std::tuple(each.thread, each.start, -each.end);
    });
    for (const Event& event : events) parents_.push_back(enclosing(parents_.size() - 1, event));
  }

  std::size_t parent_of(std::size_t event) const { return parents_[event]; }

  std::size_t innermost_around(const Span& inner) const {
    const auto after = std::ranges::upper_bound(
        events_, std::pair(inner.thread, inner.start), {},
        [](const Span& each) { return std::pair(each.thread, each.start); });
    return enclosing(after - events_.begin() - 1, inner);
  }

 private:
  // Times are rounded, so what starts just as another ends lies inside it only if it ends then too.
  std::size_t enclosing(std::size_t candidate, const Span& inner) const {
    for (; candidate != kNone; candidate = parents_[candidate]) {
      const Span& outer = events_[candidate];
      const bool lies_inside = inner.start < outer.end || inner.end <= outer.end;
      if (outer.thread == inner.thread && lies_inside) break;
    }
    return candidate;
  }

  const std::vector<Event>& events_;
  std::vector<std::size_t> parents_;
};

}  // namespace layer_bench::traces
