#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/case_time.h"
#include "results/run.h"

// Runs cut down to what comparing them needs. Baselines and the history keep just this.
namespace layer_bench {

struct CaseSummary {
  std::string name;
  Outcome outcome = Outcome::kMeasured;
  std::string message;  // why it was not measured
  CaseTime time;
  double median_seconds = 0;  // of its rows, which is what reports and totals show
  std::string shared_with;
  Record diagnostics;  // what may explain a change: see diagnostics_of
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

// "vgg19, resnet50 on AMD EPYC (avx2)", for a page's title. Empty if no variant names its network.
std::string subject_of(const std::vector<Variant>& variants, const Platform& platform);

// One side of a comparison: any number of runs, or a baseline. It has their variants as they are,
// and one time for each case, however many rows and processes measured it.
struct Summary {
  std::string origin;
  Platform platform;
  std::vector<std::string> command;  // with the variables that steer the libraries before it
  std::vector<Variant> variants;
  std::vector<CaseSummary> cases;
  std::vector<CaseSummary> end_to_ends;  // of the profiled variants, under their names
  std::vector<std::string> warnings;
  bool was_cut_off = false;
  std::string part;  // "was cut off" or "is shard 1/4", if it lacks cases that were selected
};

// The cases by name.
using CaseIndex = std::unordered_map<std::string_view, const CaseSummary*>;
CaseIndex index_of(const std::vector<CaseSummary>& cases);
// Null if there is none.
const CaseSummary* find_case(const CaseIndex& cases, const std::string& name);

// The members of `more` replace those of their layers, unless they are unselected, or join them.
void merge_members(Variant& variant, const std::vector<Member>& more);

// Each run is one process, or as many as its rows name. Throws InputError if their settings differ,
// or for a dry run.
Summary summarize(std::span<const Run> runs);

Platform platform_of(const Run& run);
// See Summary::part.
std::string part_of(std::span<const Run> runs);

}  // namespace layer_bench
