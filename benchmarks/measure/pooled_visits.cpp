#include "benchmarks/measure/pooled_visits.h"

#include <algorithm>

#include "support/statistics.h"

namespace layer_bench {
namespace {

void append_all(auto& items, const auto& more) {
  items.insert(items.end(), more.begin(), more.end());
}

void pool(Samples& pooled, const Samples& more) {
  append_all(pooled.device_seconds, more.device_seconds);
  append_all(pooled.host_seconds, more.host_seconds);
  append_all(pooled.clock_hz, more.clock_hz);
  pooled.launches += more.launches;
  pooled.resolution_seconds = std::max(pooled.resolution_seconds, more.resolution_seconds);
  pooled.includes_host |= more.includes_host;
}

// The median of each, since the row's time is a median too.
Conditions typical_conditions(const std::vector<Conditions>& all) {
  const auto median_of = [&](double Conditions::* figure) {
    std::vector<double> figures(all.size());
    std::ranges::transform(all, figures.begin(), figure);
    return median(std::move(figures));
  };
  return {median_of(&Conditions::compute_seconds), median_of(&Conditions::memory_seconds),
          all.back().launch_seconds};
}

}  // namespace

void PooledVisits::add(const Answer& visit) {
  if (visit.outcome != Outcome::kMeasured) {
    answer_ = visit;
    return;
  }
  append_all(answer_.visits, visit.visits);
  pool(visit.was_crowded ? crowded_ : calm_, visit.samples);
  if (visit.conditions) conditions_.push_back(*visit.conditions);
}

// Samples that waited for a core count only for want of others.
Answer PooledVisits::answer() && {
  constexpr std::size_t kMostStoredVisits = 8;
  if (!is_measured()) return std::move(answer_);
  const std::int64_t calm_samples = std::ssize(calm_.device_seconds);
  const bool needs_crowded = calm_samples < StoppingRule().fewest_samples;
  answer_.was_crowded = needs_crowded && std::ssize(crowded_.device_seconds) >= calm_samples;
  if (needs_crowded) pool(calm_, crowded_);
  answer_.samples = std::move(calm_);
  if (!conditions_.empty()) answer_.conditions = typical_conditions(conditions_);
  answer_.quiet = quiet_time_of(answer_.visits);
  answer_.visits = condensed(answer_.visits, kMostStoredVisits);
  return std::move(answer_);
}

}  // namespace layer_bench
