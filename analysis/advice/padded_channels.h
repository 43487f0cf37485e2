#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/advice/advice.h"
#include "benchmarks/cases/case.h"
#include "layers/device.h"

namespace layer_bench {

// Races each conv and dense layer whose channels do not fill the device's vectors or tiles, alone,
// against one with more channels that do. What that saves is taken of the layer's share in
// `shares`. A layer that has an engine of its own is left alone, since the padded one may lack it.
AdviceList try_padded_channels(Device& device, const LoadedVariant& variant,
                               const std::map<std::string, double>& shares,
                               const std::vector<std::string>& command_start);

}  // namespace layer_bench
