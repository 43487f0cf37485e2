#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/compare_plans.h"
#include "benchmarks/runner/options.h"
#include "results/summary.h"

// Runs, baselines and plans, as a command line names them.
namespace layer_bench {

// Of a run or a plan. Throws InputError, with that complaint if the text is not even meant as JSON.
ParsedJson json_of(const std::string& text, const std::string& file, const std::string& if_not);

// Each word is a file, a comma list of them, or a folder of *.json and *.json.gz.
std::vector<std::string> files_named(const std::vector<std::string>& words);

// How another tool's tables are read.
struct PublishedOptions {
  std::string name;
  std::string target;
  bool recomputes = false;
};

// Any number of runs, or else one baseline or one plan.
struct StoredSide {
  Summary summary;
  std::optional<StoredPlan> plan;
};

// Throws InputError.
StoredSide load_side(const std::vector<std::string>& files);

// A run file, or the tables of another tool. The options apply only to what is or was imported.
Run load_run(const std::string& file, const PublishedOptions& options);

}  // namespace layer_bench
