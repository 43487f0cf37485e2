#include "results/case_time.h"

#include <algorithm>
#include <cmath>

#include "support/statistics.h"

namespace layer_bench {
namespace {

std::vector<Visit> all_visits(std::span<const ProcessTime> processes) {
  std::vector<Visit> visits;
  for (const ProcessTime& process : processes) {
    visits.insert(visits.end(), process.visits.begin(), process.visits.end());
  }
  return visits;
}

double median_of(std::span<const Visit> visits, const auto& figure) {
  std::vector<double> figures;
  for (const Visit& visit : visits) figures.push_back(figure(visit));
  return median(figures);
}

std::optional<PerProbe> typical_probes(std::span<const Visit> visits) {
  if (!std::ranges::all_of(visits, [](const Visit& visit) { return visit.probes.has_value(); })) {
    return std::nullopt;
  }
  PerProbe typical{};
  for (std::size_t i = 0; i < typical.size(); ++i) {
    typical[i] = median_of(visits, [&](const Visit& visit) { return visit.probes.value()[i]; });
  }
  return typical;
}

std::vector<Visit> uncrowded(std::span<const Visit> visits) {
  std::vector<Visit> calm;
  std::ranges::remove_copy(visits, std::back_inserter(calm), true, &Visit::was_crowded);
  return calm;
}

Swing swing_from_typical(const Visit& visit, const CaseTime& typical) {
  Swing swing{.layer = std::log(visit.seconds / typical.seconds)};
  if (visit.probes && typical.probes) swing.probes = log_ratios(*visit.probes, *typical.probes);
  return swing;
}

// What is left of the visits' log time once the machine's part is taken off.
double level_of(std::span<const Visit> visits, const CaseTime& typical) {
  return median_of(visits, [&](const Visit& visit) {
    const Swing swing = swing_from_typical(visit, typical);
    return swing.layer - weighted_sum(typical.weights, swing.probes);
  });
}

// The standard error of a lone process's log time.
double error_within(const ProcessTime& process, std::span<const Swing> swings,
                    const PerProbe& weights) {
  std::vector<double> misses;
  for (const Swing& swing : swings) {
    misses.push_back(swing.layer - weighted_sum(weights, swing.probes));
  }
  return std::max(process.noise / 2, robust_deviation(misses) / std::sqrt(misses.size()));
}

// Of what its weights make of those changes of the probes, up to a factor that all cases share.
double variance_of_prediction(const CaseTime& time, const PerProbe& changes) {
  constexpr double kSwingsThatTypicalWeightsAreWorth = 0.1;
  double variance = 0;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    variance += changes[i] * changes[i] / (time.swings[i] + kSwingsThatTypicalWeightsAreWorth);
  }
  return variance;
}

}  // namespace

VisitFields visit_fields(const Visit& visit, double row_seconds) {
  return {row_seconds > 0 ? rounded(visit.seconds / row_seconds, 4) : 1, visit.was_crowded,
          visit.probes ? std::optional(probe_fields(*visit.probes)) : std::nullopt};
}

Visit visit_from(const VisitFields& fields, double row_seconds) {
  return {.seconds = row_seconds * (fields.time_ratio > 0 ? fields.time_ratio : 1),
          .probes = probe_seconds_from(fields.probes),
          .was_crowded = fields.crowded};
}

std::vector<Visit> condensed(std::span<const Visit> visits, std::size_t most) {
  const std::size_t count = std::min(most, visits.size());
  std::vector<Visit> joined;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * visits.size() / count;
    std::span<const Visit> part = visits.subspan(first, ((i + 1) * visits.size() / count) - first);
    const std::vector<Visit> calm = uncrowded(part);
    if (!calm.empty()) part = calm;
    joined.push_back({.seconds = median_of(part, [](const Visit& visit) { return visit.seconds; }),
                      .probes = typical_probes(part),
                      .was_crowded = calm.empty()});
  }
  return joined;
}

std::optional<QuietTime> quiet_time_of(std::span<const Visit> visits) {
  constexpr std::size_t kFewestVisits = 3;
  constexpr double kNearly = 1.03;
  std::vector<double> seconds;
  for (const Visit& visit : uncrowded(visits)) seconds.push_back(visit.seconds);
  if (seconds.size() < kFewestVisits) return std::nullopt;
  std::ranges::sort(seconds);
  const std::size_t agreeing = std::max<std::size_t>(2, seconds.size() / 5);
  double quiet = seconds[(seconds.size() - 1) / 4];
  for (std::size_t first = 0; first + agreeing <= seconds.size(); ++first) {
    if (seconds[first + agreeing - 1] > kNearly * seconds[first]) continue;
    quiet = seconds[first + ((agreeing - 1) / 2)];
    break;
  }
  quiet = std::min(quiet, median(seconds));
  const auto near = std::ranges::count_if(
      seconds, [&](double each) { return std::max(each / quiet, quiet / each) <= kNearly; });
  return QuietTime{quiet, static_cast<int>(near), static_cast<int>(visits.size())};
}

CaseTime combine(std::vector<ProcessTime> processes, double memory_share,
                 const PerProbe& further_weights) {
  CaseTime time{.was_crowded = std::ranges::all_of(all_visits(processes), &Visit::was_crowded)};
  if (!time.was_crowded) {
    for (ProcessTime& process : processes) process.visits = uncrowded(process.visits);
    std::erase_if(processes, [](const ProcessTime& process) { return process.visits.empty(); });
  }
  const std::vector<Visit> visits = all_visits(processes);
  time.processes = static_cast<int>(processes.size());
  time.visits = static_cast<int>(visits.size());
  time.seconds = median_of(visits, [](const Visit& visit) { return visit.seconds; });
  time.probes = typical_probes(visits);

  std::vector<Swing> swings;
  for (const Visit& visit : visits) swings.push_back(swing_from_typical(visit, time));
  if (time.probes) {
    const PerProbe own_weights = fit_probe_weights(swings, memory_share);
    for (std::size_t i = 0; i < own_weights.size(); ++i) {
      time.weights[i] = std::max(0.0, own_weights[i] + further_weights[i]);
      for (const Swing& swing : swings) time.swings[i] += swing.probes[i] * swing.probes[i];
    }
  }

  std::vector<double> levels;
  for (const ProcessTime& process : processes) levels.push_back(level_of(process.visits, time));
  std::ranges::sort(levels);
  if (time.processes >= kFewestProcessesForQuiet) {
    time.quiet_seconds = time.seconds * std::exp(levels[levels.size() / 10]);
  } else {
    time.quiet_seconds = std::ranges::min(processes, {}, &ProcessTime::quiet_seconds).quiet_seconds;
  }
  time.seconds *= std::exp(mean(levels));
  time.spread = levels.size() > 1 ? standard_deviation(levels)
                                  : error_within(processes.front(), swings, time.weights);
  return time;
}

PerProbe pooled_weights(const CaseTime& first, const CaseTime& second) {
  // A baseline of format 1 does not say what it saw.
  const auto tells_swings = [](const CaseTime& time) {
    return time.visits == 1 || time.swings != PerProbe{};
  };
  double share = 0.5;
  if (first.probes && second.probes && tells_swings(first) && tells_swings(second)) {
    const PerProbe changes = log_ratios(*second.probes, *first.probes);
    const double of_first = variance_of_prediction(first, changes);
    const double of_both = of_first + variance_of_prediction(second, changes);
    if (of_both > 0) share = of_first / of_both;
  }
  return blend(first.weights, second.weights, share);
}

std::optional<Swing> unexplained_swing(const ProcessTime& process, const CaseTime& typical) {
  const std::vector<Visit> calm = uncrowded(process.visits);
  if (calm.empty() || !typical.probes) return std::nullopt;
  const std::optional<PerProbe> probes = typical_probes(calm);
  if (!probes) return std::nullopt;
  return Swing{level_of(calm, typical), log_ratios(*probes, *typical.probes)};
}

}  // namespace layer_bench
