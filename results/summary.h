#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/case_time.h"
#include "results/io/run_reader.h"

// Runs cut down to what comparing them needs. Baselines and the history keep just this.
namespace layer_bench {

struct CaseSummary {
  std::string name;
  Outcome outcome = Outcome::kMeasured;
  std::string message;  // why it was not measured
  CaseTime time;
  std::string shared_with;
  Record traits;  // what may explain a change: see diagnostics_of

  std::vector<std::string> variants;  // the totals that it is in
  Record params;                      // as set, even to their defaults; and its `point`
};

// What two runs must have in common for one to pass or fail the other.
struct Platform {
  std::string kind;    // "cpu", "cuda" or "trace"; empty for another program's run
  std::string device;  // "AMD EPYC (avx2)"
  int threads = 0;     // of the cases whose names do not say; 0 on a GPU

  std::string text() const;
  bool has_other_threads_than(const Platform& other) const;
  bool operator==(const Platform&) const = default;
};

struct Summary {
  std::string origin;
  Platform platform;
  std::vector<std::string> command;  // with the variables that steer the libraries before it
  std::vector<CaseSummary> cases;
  std::vector<std::string> warnings;
  bool was_cut_off = false;
};

// Each run is one process, or as many as its rows name. Throws InputError if their settings differ,
// or for a dry run.
Summary summarize(std::span<const Run> runs);

Platform platform_of(const Run& run);

}  // namespace layer_bench
