#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/sweep.h"
#include "benchmarks/runner/options.h"
#include "layers/device.h"

// From options to the networks and the sweep that they ask for.
namespace layer_bench {

// An option replaces the sweep file's key of its name. With no network and no layer, the default
// ones.
Selection load_selection(const SweepOptions& options);

// The same for a run, whose layers may be in their networks.
Selection load_selection(const RunOptions& options);

// Of --batch and --set, which must have one value each.
NetworkSettings load_settings(const SweepOptions& options);

// For a command that takes one network under one value of each option. The network has only the
// layers of --op.
std::pair<LoadedVariant, Network> load_one_variant(const std::string& command,
                                                   const SweepOptions& options);

}  // namespace layer_bench
