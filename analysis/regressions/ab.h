#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/ab_side.h"
#include "analysis/regressions/comparison.h"

namespace layer_bench {

struct AbRequest {
  std::string old_command;  // as a shell reads them
  std::string new_command;
  Rules rules;
  Filter filter{""};
  std::optional<double> max_seconds;  // by default, enough for some restarts of every case
};

// Both sides of a request, started. Throws InputError if one cannot start.
struct AbSides {
  static AbSides started(const AbRequest& request);

  // The files that either has read.
  std::vector<std::string> inputs() const;

  AbSide old_side;
  AbSide new_side;
};

// Says what differs between the sides. It then keeps a process of each alive and times them in
// turns, case by case, and starts both afresh for the cases that are still undecided. Throws
// InputError if they cannot be compared.
Comparison run_ab(const AbRequest& request, AbSides& sides);

}  // namespace layer_bench
