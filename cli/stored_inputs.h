#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/compare_plans.h"
#include "results/summary.h"

// Runs, baselines and plans, as a command line names them.
namespace layer_bench {

// Each word is a file, a comma list of them, or a folder of *.json and *.json.gz.
std::vector<std::string> files_named(const std::vector<std::string>& words);

// Any number of runs, or else one baseline or one plan.
struct StoredSide {
  Summary summary;
  std::optional<StoredPlan> plan;
};

// Throws InputError.
StoredSide load_side(const std::vector<std::string>& files);

// Throws InputError if `output` is one of the inputs.
void protect_inputs(const std::string& flag, const std::string& output,
                    const std::vector<std::string>& inputs);

}  // namespace layer_bench
