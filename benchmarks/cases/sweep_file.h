#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/sweep.h"

namespace layer_bench {

struct SweepFile {
  std::vector<const yaml::Node*> networks;  // each a name or a path, for the caller to load
  std::vector<const yaml::Node*> excluded_networks;  // for the caller to check
  std::vector<std::string> ops;
  Sweep sweep;
};

// A mistake throws InputError with its file and line. The result points into `root`.
SweepFile read_sweep_file(yaml::Node& root);

// Throws InputError for a name that is kept for an option.
void check_param_name(const std::string& name);

}  // namespace layer_bench
