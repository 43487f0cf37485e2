#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/summary.h"
#include "tests/support/dice.h"

namespace layer_bench::testing {

double normal(Dice& dice);

struct MadeUpCase {
  std::string name;
  double seconds = 1e-3;
  Record layer;   // these two come first in a row, and so hide the usual fields
  Record fields;  // counters, or why it was not measured
};

// A run file of the first release, which lists no variants, with times that a test chooses.
struct MadeUpRun {
  // "conv/net/layer0/fp32/auto/b1" and so on, of 1 ms, 2 ms and so on.
  static MadeUpRun of(int cases);

  std::string json() const;
  Summary summary() const;

  std::vector<MadeUpCase> cases;
  int processes = 5;
  double noise = 0.005;  // between processes
  double machine = 1;    // slows the cases and the probes alike
  bool has_probes = true;
  bool is_crowded = false;
  std::uint64_t seed = 1;
  Record context;  // likewise
  Record units;
};

}  // namespace layer_bench::testing
