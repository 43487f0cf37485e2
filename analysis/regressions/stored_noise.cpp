#include "analysis/regressions/stored_noise.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/regressions/causes.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

// However many cases there are, their noise has heavy tails.
constexpr double kMostBorrowedFreedom = 8;
// Up to five processes of a run follow each other so closely that they share this part of their
// variance. More of them see more of a machine's moods.
constexpr double kSharedByProcesses = 0.1;
constexpr double kProcessesOfAMood = 5;

// Standard deviations of a process's log time.
struct Assumed {
  double least;
  double until_seen;
};

Assumed assumed_for(const std::string& device_kind) {
  if (device_kind == "cpu") return {.least = 0.01, .until_seen = 0.1};
  if (device_kind == "cuda") return {.least = 0.003, .until_seen = 0.015};
  return {.least = 0.005, .until_seen = 0.03};
}

double squared(double number) { return number * number; }

double own_freedom(const CasePair& pair) {
  return pair.old_case->time.processes + pair.new_case->time.processes - 2;
}

// Between processes, pooled over the sides that have several.
double own_variance(const CasePair& pair) {
  double squares = 0;
  for (const CaseSummary* side : {pair.old_case, pair.new_case}) {
    squares += (side->time.processes - 1) * squared(side->time.spread);
  }
  return squares / std::max(1.0, own_freedom(pair));
}

int lone_sides(const CasePair& pair) {
  return (pair.old_case->time.processes == 1 ? 1 : 0) +
         (pair.new_case->time.processes == 1 ? 1 : 0);
}

double memory_weight(const CasePair& pair) {
  const auto [compute, integer, memory, launch] =
      pooled_weights(pair.old_case->time, pair.new_case->time);
  return memory;
}

// The probes run on the same threads as the kernels, so these slow them too.
Record openmp_settings(const CaseSummary& each) {
  Record variables = value_of(each.diagnostics, "environment").fields();
  std::erase_if(variables, [](const auto& variable) {
    return variable.first.find("OMP_") == std::string::npos || variable.first == "OMP_NUM_THREADS";
  });
  return variables;
}

std::optional<PerProbe> probe_changes(const CasePair& pair) {
  if (openmp_settings(*pair.old_case) != openmp_settings(*pair.new_case)) return std::nullopt;
  // A probe that waited for a core can read many times too slow.
  if (pair.old_case->time.was_crowded || pair.new_case->time.was_crowded) return std::nullopt;
  const auto& before = pair.old_case->time.probes;
  const auto& after = pair.new_case->time.probes;
  return before && after ? std::optional(log_ratios(*after, *before)) : std::nullopt;
}

}  // namespace

double error_of_machines_part(const PerProbe& probe_changes, int visits) {
  const double error_of_a_weight = 0.03 + (0.08 / std::sqrt(visits));
  return error_of_a_weight * std::sqrt(weighted_sum(probe_changes, probe_changes));
}

double cautious_variance(double own, double own_freedom, double usual, double usual_freedom) {
  return std::max(own,
                  ((own * own_freedom) + (usual * usual_freedom)) / (own_freedom + usual_freedom));
}

StoredNoise::StoredNoise(std::span<const CasePair> distinct, const std::string& device_kind,
                         bool uses_probes)
    : uses_probes_(uses_probes), least_variance_(squared(assumed_for(device_kind).least)) {
  std::vector<double> variances;
  std::vector<double> unexplained;  // of cases that run the same kernel
  std::vector<double> lone_changes;
  std::vector<LikeLayers::Change> changes;
  for (const CasePair& pair : distinct) {
    if (own_freedom(pair) > 0) variances.push_back(own_variance(pair));
    if (!changes_of_kernel(pair.old_case->diagnostics, pair.new_case->diagnostics).empty()) {
      continue;
    }
    const double change = log_ratio(pair);
    unexplained.push_back(change);
    changes.push_back({memory_weight(pair), change});
    if (lone_sides(pair) > 0) lone_changes.push_back(change / std::sqrt(lone_sides(pair)));
  }
  if (!variances.empty()) {
    usual_variance_ = median(variances);
    usual_freedom_ = std::min(kMostBorrowedFreedom, static_cast<double>(variances.size() - 1));
  }

  constexpr double kCasesThatAssumptionIsWorth = 3;
  constexpr std::size_t kFewestToShowScatter = 3;
  const double seen =
      lone_changes.size() < kFewestToShowScatter ? 0 : static_cast<double>(lone_changes.size());
  lone_variance_ = ((seen > 0 ? seen * squared(scatter_of(lone_changes)) : 0) +
                    (kCasesThatAssumptionIsWorth * squared(assumed_for(device_kind).until_seen))) /
                   (seen + kCasesThatAssumptionIsWorth);

  if (!unexplained.empty()) common_shift_ = shift_of_most(unexplained);
  like_layers_ = LikeLayers(std::move(changes));
}

std::optional<double> StoredNoise::probes_part(const CasePair& pair) const {
  const std::optional<PerProbe> changes = probe_changes(pair);
  if (!uses_probes_ || !changes) return std::nullopt;
  return weighted_sum(pooled_weights(pair.old_case->time, pair.new_case->time), *changes);
}

// The very same code cannot have slowed every layer, so then the shared shift is the machine's too.
std::optional<double> StoredNoise::machines_part(const CasePair& pair) const {
  const std::optional<double> part = probes_part(pair);
  if (!part || pair.is_same_code() != true) return part;
  return *part + drift_of(pair).shared_shift;
}

// Without probes it may be the machine's, unless both sides saw it often enough. And a kernel is
// slower just after it is bound, so a run of single visits is slower than one that revisits.
double StoredNoise::doubtful_shift(const CasePair& pair) const {
  constexpr int kEnoughProcesses = 3;
  constexpr double kLargestOfAMachine = 0.4;
  constexpr double kLargestOfAFirstVisit = 0.12;
  const CaseTime& before = pair.old_case->time;
  const CaseTime& after = pair.new_case->time;
  double largest = 0;
  if (!probe_changes(pair)) {
    if (std::min(before.processes, after.processes) < kEnoughProcesses) {
      largest = kLargestOfAMachine;
    }
  } else if ((before.visits > before.processes) != (after.visits > after.processes)) {
    largest = kLargestOfAFirstVisit;
  }
  return uses_probes_ ? std::clamp(common_shift_, -largest, largest) : 0;
}

double StoredNoise::log_ratio(const CasePair& pair) const {
  return std::log(pair.new_case->time.seconds / pair.old_case->time.seconds) -
         probes_part(pair).value_or(0);
}

// A run sees few of a machine's states, so its processes can agree with each other and still be
// off. Like layers show by how much; more than the probes make likely is real change.
StoredNoise::Drift StoredNoise::drift_of(const CasePair& pair) const {
  constexpr double kShareThatProbesMiss = 0.05;
  constexpr double kMostErrors = 2.5;
  constexpr double kLargestShift = 0.08;
  constexpr double kLargestScatter = 0.05;
  constexpr double kScatterOfProbes = 0.2;
  if (!uses_probes_) return {};
  const std::optional<PerProbe> probes = probe_changes(pair);
  const PerProbe changes = probes.value_or(PerProbe{});
  const double distance = std::sqrt(weighted_sum(changes, changes));
  const double shared_error = std::sqrt(least_variance_) + (kShareThatProbesMiss * distance);
  Drift drift{.shared_variance = probes ? squared(shared_error) : 0,
              .own_variance = squared(error_of_machines_part(
                  changes, std::min(pair.old_case->time.visits, pair.new_case->time.visits)))};
  const std::optional<LikeLayers::Group> like = like_layers_.of(memory_weight(pair));
  if (!like) return drift;
  drift.own_variance /= 4;  // the scatter holds most of it
  drift.least_variance =
      squared(std::min(like->scatter, kLargestScatter + (kScatterOfProbes * distance)));
  if (probes && std::abs(like->shift) <= std::min(kLargestShift, kMostErrors * shared_error)) {
    drift.shared_shift = like->shift;
    drift.shared_variance = 0;
  }
  return drift;
}

// Only between quiet times of one kind. Those of visits may have escaped the machine's usual state,
// so taking off its part must not be what hides a change.
std::optional<double> StoredNoise::quiet_log_ratio(const CasePair& pair,
                                                   double shared_shift) const {
  const CaseTime& before = pair.old_case->time;
  const CaseTime& after = pair.new_case->time;
  const bool is_of_visits = before.processes < kFewestProcessesForQuiet;
  if (!before.quiet_seconds || !after.quiet_seconds ||
      is_of_visits != (after.processes < kFewestProcessesForQuiet)) {
    return std::nullopt;
  }
  const double as_measured = std::log(*after.quiet_seconds / *before.quiet_seconds);
  const double corrected = as_measured - probes_part(pair).value_or(0) - shared_shift;
  if (!is_of_visits) return corrected;
  return log_ratio(pair) > 0 ? std::max(as_measured, corrected) : std::min(as_measured, corrected);
}

double StoredNoise::variance_of_processes(const CasePair& pair) const {
  double variance = 0;
  for (const CaseTime* side : {&pair.old_case->time, &pair.new_case->time}) {
    const double of_a_process = side->processes == 1
                                    ? lone_variance_ + squared(side->spread)
                                    : cautious_variance(own_variance(pair), own_freedom(pair),
                                                        usual_variance_, usual_freedom_);
    const double shared = kSharedByProcesses * std::min(1.0, kProcessesOfAMood / side->processes);
    variance += std::max(least_variance_, of_a_process) * ((1.0 / side->processes) + shared);
  }
  return variance;
}

Estimate StoredNoise::estimate(const CasePair& pair) const {
  constexpr double kAnything = std::numeric_limits<double>::infinity();
  const Drift drift = drift_of(pair);
  const double variance =
      std::max(variance_of_processes(pair) + drift.own_variance, drift.least_variance) +
      drift.shared_variance;
  const double settled_shift = pair.is_same_code() == true ? drift.shared_shift : 0;
  // The shift of like layers is allowed for already.
  const double whole_doubt = doubtful_shift(pair);
  const double doubt = std::clamp(whole_doubt - drift.shared_shift, std::min(0.0, whole_doubt),
                                  std::max(0.0, whole_doubt));
  return {.log_ratio = log_ratio(pair) - settled_shift,
          .standard_error = std::sqrt(std::max(variance, least_variance_)),
          .degrees_of_freedom =
              lone_sides(pair) > 0 ? kMostBorrowedFreedom : own_freedom(pair) + usual_freedom_,
          .doubt_below = pair.new_case->time.was_crowded ? kAnything : std::max(0.0, doubt),
          .doubt_above = pair.old_case->time.was_crowded ? kAnything : std::max(0.0, -doubt),
          .quiet_log_ratio = quiet_log_ratio(pair, drift.shared_shift),
          .shared_shift = drift.shared_shift - settled_shift,
          .shared_error = std::sqrt(drift.shared_variance)};
}

}  // namespace layer_bench
