#pragma once

#include "benchmarks/cases/sweep.h"
#include "benchmarks/runner/device_session.h"
#include "benchmarks/runner/options.h"

namespace layer_bench {

// For `profile --save-tensors`: runs the network once, and writes its inputs and outputs.
void save_tensors(const RunOptions& options, const Sweep& sweep, DeviceSession& devices);

}  // namespace layer_bench
