#pragma once

#include <span>
#include <string>
#include <vector>

#include "importers/traces/calls.h"

namespace layer_bench::traces {

struct LayerNames {
  std::vector<std::string> layers;  // one for each entry of the calls
  std::string module;               // the outermost that tells layers apart; empty if there is none
  std::string module_type;
};

// For each of those calls: its layers are named after the modules and labels around it, and where
// those hold several, after their ops too, as in "Block_0.Linear_2" and "Block_0.add0".
std::vector<LayerNames> name_layers(std::span<const Calls* const> all);

}  // namespace layer_bench::traces
