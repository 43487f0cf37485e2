#pragma once

#include <vector>

#include "benchmarks/cases/case.h"
#include "benchmarks/cases/sweep.h"
#include "benchmarks/runner/device_session.h"
#include "benchmarks/runner/options.h"

namespace layer_bench {

// The cases that the options ask for, and after them the views. Only `--algo all` and `profile`
// open the device, to plan. Throws InputError if nothing is selected.
std::vector<Case> select_cases(const RunOptions& options, const Selection& selection,
                               DeviceSession& devices);

}  // namespace layer_bench
