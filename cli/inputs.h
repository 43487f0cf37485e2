#pragma once

#include <string>
#include <vector>

#include "benchmarks/sweep.h"
#include "cli/options.h"

// From options to the networks and the sweep that they ask for.
namespace layer_bench {

struct Selection {
  Sweep sweep;
  std::vector<std::string> ops;  // empty for all
};

// An option replaces the sweep file's key of its name. With no network and no layer, the default
// ones.
Selection load_selection(const SweepOptions& options);

}  // namespace layer_bench
