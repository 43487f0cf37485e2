#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/comparison.h"

namespace layer_bench {

struct AbRequest {
  std::string old_command;  // as a shell reads them
  std::string new_command;
  Rules rules;
  Filter filter{""};
  std::optional<double> max_seconds;  // by default, enough for some restarts of every case

  // Called before anything is measured: with the files that the sides read, and with what differs.
  std::function<void(const std::vector<std::string>&)> take_inputs;
  std::function<void(const std::vector<std::string>&)> show_differences;
  std::function<void(double fraction_done, const std::string& activity)> show_progress;
};

// Keeps a process of each side alive and times them in turns, case by case, and then starts both
// afresh for the cases that are still undecided. Throws InputError if a side cannot start, or if
// they cannot be compared.
Comparison run_ab(const AbRequest& request);

}  // namespace layer_bench
