#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/compare_plans.h"
#include "benchmarks/runner/options.h"
#include "results/io/run_file.h"
#include "results/summary.h"

// Runs, baselines and plans, as a command line names them.
namespace layer_bench {

// As parse_run gives it. Throws InputError, with that complaint if the text is not even meant as
// JSON.
Run run_in_text(std::string text, const std::string& file, const std::string& if_not,
                Detail detail = Detail::kWhole);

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
Run load_run(const std::string& file, const PublishedOptions& options,
             Detail detail = Detail::kWhole);

}  // namespace layer_bench
