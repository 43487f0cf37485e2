#pragma once

#include <optional>
#include <span>
#include <vector>

#include "results/probes.h"

namespace layer_bench {

// One spell of sampling a case.
struct Visit {
  double seconds = 0;
  std::optional<PerProbe> probes;
  bool was_crowded = false;  // its threads had to wait for a core
};

// As a row holds it under `visits`, with its time as a multiple of the row's.
VisitFields visit_fields(const Visit& visit, double row_seconds);
Visit visit_from(const VisitFields& fields, double row_seconds);

// Joins neighbours until there are at most that many, so that a row stays small. Each has the
// medians of its visits; crowded ones count only for want of others.
std::vector<Visit> condensed(std::span<const Visit> visits, std::size_t most);

// A case's time while little disturbed it. Noise mostly adds time, but one lucky visit does not
// repeat. So it is the least time on which a fifth of the visits agree within 3%, or else their
// lower quartile, and never over their median.
struct QuietTime {
  double seconds = 0;
  int visits = 0;  // that came within 3% of it
  int all_visits = 0;
};

// None unless several visits were not crowded.
std::optional<QuietTime> quiet_time_of(std::span<const Visit> visits);

// What one process saw of a case.
struct ProcessTime {
  std::vector<Visit> visits;            // at least one
  double noise = 0;                     // see median_noise
  std::optional<double> quiet_seconds;  // see QuietTime
};

constexpr int kFewestProcessesForQuiet = 3;

// What any number of processes say about a case's time.
struct CaseTime {
  double seconds = 0;  // on the machine as `probes` found it
  int processes = 0;
  int visits = 0;
  // The standard deviation of the processes' log times. Of a single one, that of its own median.
  double spread = 0;
  bool was_crowded = false;  // at every visit, so that the time is only an upper bound
  std::optional<PerProbe> probes;
  PerProbe weights{};  // see fit_probe_weights
  // The sum of each probe's squared swings. Its weight is only as well known as that is large.
  PerProbe swings{};
  // Like `seconds`, but of the process that only a tenth of them beat. Noise that the probes miss
  // mostly adds time, and seldom to every process. With under three, the least of their own.
  std::optional<double> quiet_seconds;
};

// Crowded visits count only if there are no others. For the further weights, see SharedSwings.
CaseTime combine(std::vector<ProcessTime> processes, double memory_share = kUsualMemoryShare,
                 const PerProbe& further_weights = {});

// Each side counts by how much it saw those probes swing that differ between the two.
PerProbe pooled_weights(const CaseTime& first, const CaseTime& second);

// How far that process's probes were from the typical ones, and its time beyond what they explain.
// None without undisturbed probes.
std::optional<Swing> unexplained_swing(const ProcessTime& process, const CaseTime& typical);

}  // namespace layer_bench
