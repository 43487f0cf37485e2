#pragma once

#include <string>

#include "tests/support/made_up_runs.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {

// The rows of `report ARGUMENTS --format json`. Throws if it fails.
List report_rows(const Scratch& scratch, const std::string& arguments);

List column_of(const List& rows, const std::string& column);

// As an argument of a command.
std::string published_fixture(const std::string& name);

struct MadeUpLayer {
  std::string name;
  std::string op = "conv";
  double seconds = 1e-3;
  std::int64_t flops = 4'000'000;
  std::int64_t bytes = 100'000;  // half read, and half written
  std::int64_t batch = 1;
  std::string dtype = "fp32";
};

// On a CPU with peaks of 100 GFLOP/s in fp32, twice that in fp16, and 10 GB/s.
MadeUpRun run_of_layers(const std::vector<MadeUpLayer>& layers);

}  // namespace layer_bench::testing
