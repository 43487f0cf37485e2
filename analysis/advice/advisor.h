#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/advice/advice.h"
#include "benchmarks/cases/sweep.h"
#include "layers/device.h"

namespace layer_bench {

struct AdviceRequest {
  Sweep sweep;                             // of one variant, in context
  std::vector<std::string> command_start;  // the program and its device
  double largest_error = 0;                // at which a lower precision is still applied
  double race_seconds = 2;                 // that each comparison of two networks takes at least
  // Each trial has a number, which is announced before it and withdrawn after it. One that crashed
  // an earlier process is not tried again: these are the causes, by number.
  Record crashed_trials;
  std::function<void(const std::vector<std::size_t>&)> announce = [](const auto& /*trials*/) {};
};

// Tries fusion, layouts, precisions, engines and padded channels, in that order, each on top of
// what has been applied so far. Throws if the network as it is given cannot run, or is wrong.
AdviceList advise(Device& device, const AdviceRequest& request);

}  // namespace layer_bench
