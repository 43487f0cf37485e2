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

Swing swing_from_typical(const Visit& visit, const CaseTime& typical) {
  Swing swing{.layer = std::log(visit.seconds / typical.seconds)};
  if (visit.probes && typical.probes) swing.probes = log_ratios(*visit.probes, *typical.probes);
  return swing;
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

CaseTime combine(std::vector<ProcessTime> processes, std::optional<bool> is_memory_bound) {
  CaseTime time{.was_crowded = std::ranges::all_of(all_visits(processes), &Visit::was_crowded)};
  if (!time.was_crowded) {
    for (ProcessTime& process : processes) {
      std::erase_if(process.visits, [](const Visit& visit) { return visit.was_crowded; });
    }
    std::erase_if(processes, [](const ProcessTime& process) { return process.visits.empty(); });
  }
  const std::vector<Visit> visits = all_visits(processes);
  time.processes = static_cast<int>(processes.size());
  time.visits = static_cast<int>(visits.size());
  time.seconds = median_of(visits, [](const Visit& visit) { return visit.seconds; });
  time.probes = typical_probes(visits);

  std::vector<Swing> swings;
  for (const Visit& visit : visits) swings.push_back(swing_from_typical(visit, time));
  if (time.probes) time.weights = fit_probe_weights(swings, is_memory_bound);

  // What is left of each process's log time once the machine's part is taken off.
  std::vector<double> levels;
  for (const ProcessTime& process : processes) {
    levels.push_back(median_of(process.visits, [&](const Visit& visit) {
      const Swing swing = swing_from_typical(visit, time);
      return swing.layer - weighted_sum(time.weights, swing.probes);
    }));
  }
  constexpr std::size_t kFewestForQuiet = 3;
  std::ranges::sort(levels);
  if (levels.size() >= kFewestForQuiet) {
    time.quiet_seconds = time.seconds * std::exp(levels[levels.size() / 10]);
  }
  time.seconds *= std::exp(mean(levels));
  time.spread = levels.size() > 1 ? standard_deviation(levels)
                                  : error_within(processes.front(), swings, time.weights);
  return time;
}

}  // namespace layer_bench
