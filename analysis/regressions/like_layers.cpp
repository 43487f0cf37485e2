#include "analysis/regressions/like_layers.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/statistics.h"

namespace layer_bench {

double scatter_of(std::vector<double> log_ratios) {
  constexpr double kAllowanceForLuck = 2;
  std::ranges::sort(log_ratios);
  // In a normal sample, this many lie within about one deviation of each other.
  const std::size_t part = std::max<std::size_t>(2, 2 * log_ratios.size() / 5);
  double narrowest = log_ratios.back() - log_ratios.front();
  for (std::size_t i = part; i < log_ratios.size(); ++i) {
    narrowest = std::min(narrowest, log_ratios[i] - log_ratios[i - part]);
  }
  return std::min(robust_deviation(log_ratios), kAllowanceForLuck * narrowest);
}

double shift_of_most(std::vector<double> log_ratios) {
  std::ranges::sort(log_ratios);
  return std::clamp(0.0, log_ratios[(log_ratios.size() - 1) / 2],
                    log_ratios[log_ratios.size() / 2]);
}

LikeLayers::LikeLayers(std::vector<Change> changes) {
  constexpr std::size_t kFewestCases = 8;
  constexpr std::size_t kFewestInAHalf = 10;
  if (changes.size() < kFewestCases) return;
  std::ranges::sort(changes, {}, &Change::memory_weight);
  least_weight_of_last_ = changes[changes.size() / 2].memory_weight;
  std::vector<std::vector<double>> parts(2);
  for (const Change& change : changes) {
    parts[change.memory_weight < least_weight_of_last_ ? 0 : 1].push_back(change.log_ratio);
  }
  if (parts[0].size() < kFewestInAHalf) {
    parts[0].insert(parts[0].end(), parts[1].begin(), parts[1].end());
    parts.pop_back();
  }

  std::vector<double> departures;
  for (const std::vector<double>& part : parts) {
    groups_.push_back({.shift = shift_of_most(part), .scatter = scatter_of(part)});
    for (const double log_ratio : part) departures.push_back(log_ratio - groups_.back().shift);
  }
  // A half's own scatter rests on few cases, so that of all counts as much.
  const double of_all = scatter_of(departures);
  for (Group& group : groups_) {
    group.scatter = std::hypot(group.scatter, of_all) / std::numbers::sqrt2;
  }
}

std::optional<LikeLayers::Group> LikeLayers::of(double memory_weight) const {
  if (groups_.empty()) return std::nullopt;
  return memory_weight < least_weight_of_last_ ? groups_.front() : groups_.back();
}

}  // namespace layer_bench
