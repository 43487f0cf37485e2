#pragma once

#include <optional>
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

// What one process saw of a case.
struct ProcessTime {
  std::vector<Visit> visits;  // at least one
  double noise = 0;           // see median_noise
};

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
  // Like `seconds`, but of the process that only a tenth of them beat. Noise that the probes miss
  // mostly adds time, and seldom to every process. None for under three.
  std::optional<double> quiet_seconds;
};

// Crowded visits count only if there are no others.
CaseTime combine(std::vector<ProcessTime> processes, std::optional<bool> is_memory_bound = {});

}  // namespace layer_bench
