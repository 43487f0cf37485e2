#pragma once

#include <string>
#include <vector>

#include "benchmarks/measure/verification.h"
#include "benchmarks/runner/options.h"

namespace layer_bench {

// What `verify` checks: ONNX's test folders, or with none, the cases that the options select.

struct Verifications {
  std::string device;
  std::vector<Verification> results;
};

// A worker, started with the same command line, runs the checks.
Verifications verify_in_worker(const RunOptions& options);

// That worker's side.
ExitStatus serve_checks(const RunOptions& options, const std::vector<std::string>& folders);

}  // namespace layer_bench
