#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/measure/engine_trials.h"
#include "benchmarks/measure/machine_probes.h"
#include "benchmarks/measure/sampling.h"
#include "counters/readings.h"
#include "results/case_time.h"
#include "results/run.h"

// What a sampler is asked about one case, and what it says.

namespace layer_bench {

struct Request {
  std::size_t case_index = 0;
  StoppingRule rule;
  bool wants_counters = true;
  bool wants_probes = false;
  bool is_dry_run = false;
  bool stays_bound = false;  // as a resident of the LayerCache
  Record faulty_engines;     // see EngineTrials::pass_over
};

// Of a device's memory, while a layer runs.
struct MemoryUse {
  std::int64_t output_bytes = 0;
  std::int64_t weight_bytes = 0;
  std::int64_t bytes_in_use = 0;  // all the tensors that are still needed, and the workspace
};

// What only a layer that ran in its network has.
struct InContext {
  MemoryUse memory;
  std::optional<double> alone_seconds;
  std::optional<double> output_rms;
  EndToEnd end_to_end;  // see docs/profile.md
};

struct Answer {
  Outcome outcome = Outcome::kMeasured;
  std::string message;       // why it was not measured
  bool was_not_run = false;  // since an earlier case broke the device
  Record faulty_engines;     // the one whose trial broke the device, if any

  std::vector<std::string> kernels;
  std::string layout;  // of the output
  std::int64_t workspace_bytes = 0;
  std::int64_t bound_bytes = 0;  // of its operands and workspace
  double build_seconds = 0;
  std::vector<Trial> trials;  // the library's favourite first
  bool is_reference = false;
  bool is_transform = false;
  bool is_own = false;
  WeightFormat activations = WeightFormat::kNone;
  std::string fallback;
  Samples samples;
  double seconds_of_a_sample = 0;        // on the wall, with the flushing of caches
  bool was_just_bound = false;           // by this request
  bool was_crowded = false;              // see CrowdingWatch
  std::vector<Visit> visits;             // none unless probes were wanted
  std::optional<Conditions> conditions;  // likewise; only of a device whose speed they can tell
  std::optional<QuietTime> quiet;        // only of several visits
  Readings readings;
  std::optional<InContext> in_context;
};

// With what the candidate tells, and no samples yet.
inline Answer answer_about(const Candidate& candidate) {
  return {.kernels = candidate.kernels,
          .layout = candidate.outputs.front().name,
          .workspace_bytes = candidate.workspace_bytes,
          .build_seconds = candidate.build_seconds,
          .is_reference = candidate.is_reference,
          .is_transform = candidate.is_transform,
          .is_own = candidate.is_own,
          .activations = candidate.activations,
          .fallback = candidate.fallback};
}

}  // namespace layer_bench
