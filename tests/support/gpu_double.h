#pragma once

#include <string>

#include "support/value.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {

// Starts a command so that it sees a test double of a GPU, with that fault: see doubles/gpu/.
std::string with_gpu_double(const std::string& fault = "");
// Starts a command so that cuDNN finds a libcuda.so.1.
std::string with_driver_double();

struct DoubleRun : Finished {
  Value file;  // unknown if nothing ran
  Value row;   // the first
};

// One launch of each case.
DoubleRun run_on_double(const std::string& options, const std::string& fault = "");
// With each case sampled as usual. `variables` set the double up, as "GPU_DOUBLE_SM=80" does.
DoubleRun time_on_double(const std::string& arguments, const std::string& variables = "");

}  // namespace layer_bench::testing
