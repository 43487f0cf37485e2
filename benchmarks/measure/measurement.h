#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/sampler.h"
#include "counters/prediction/predictor.h"
#include "counters/roofline/peaks.h"

// From a sampler's answer to what a row says.
namespace layer_bench {

// What holds for all the rows of a run.
struct RunFacts {
  std::vector<std::string> command_start;  // the program, its device, and its counters
  double launch_seconds = 0;
  const Peaks* probed_peaks = nullptr;  // none if they come from a data sheet
  bool is_host = true;
  double full_clock_hz = 0;                // of a GPU
  const Predictor* predictor = nullptr;    // likewise
  std::optional<double> bytes_per_second;  // the peak, unless the run's times mean nothing
};

// One repetition of one case: what a worker sends, and what the journal keeps. Google Benchmark
// makes a row of it, and further rows of the statistics over a case's repetitions.
struct Measurement {
  Outcome outcome = Outcome::kMeasured;
  std::string message;
  std::optional<bool> was_not_run;  // see Answer
  Record faulty_engines;
  std::int64_t launches = 0;
  double seconds = 0;  // medians, for one launch
  double host_seconds = 0;
  Record counters;
  LayerFields layer;
};

Value as_message(const Measurement& measurement);
Measurement measurement_from(const Value& message);

// The answer may be that of another case, which does the same work.
Measurement measurement_of(const Case& asked, const Answer& answer, const Case& measured,
                           const RunFacts& facts);

// The fields under `layer` that need no measuring, which are all that a view has.
LayerFields describe_case(const Case& asked, const RunFacts& facts);

// Throws InputError if a plugin's metric would take the CSV column of such a field.
void check_metric_names(const std::vector<Metric>& metrics);

// Without the fields that hold for one repetition only. The clock is their median, and it is
// throttled if any of them was, and a slow kernel of ours if most were. The network's figures are
// those of its middle repetition.
LayerFields layer_of_aggregate(std::span<const Measurement> repetitions);

}  // namespace layer_bench
