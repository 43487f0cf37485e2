#pragma once

#include "benchmarks/runner/case_selection.h"
#include "results/summary.h"

namespace layer_bench::testing {

// A run of the real sweep, runner and writers, on a device whose times are scripted. A case takes
// longer the more bytes it has, and the same in every run. Softmax in fp16 is skipped.
struct ScriptedRun {
  explicit ScriptedRun(const std::string& network_yaml);

  // None if it is skipped. It is the median of any odd number of repetitions.
  static std::optional<double> seconds_of(const Case& each);

  SelectedCases select() const;
  std::string json() const { return written(false); }
  std::string console() const { return written(true); }
  Summary summary() const;

  Selection selection;
  std::string filter;
  std::string shard;
  int repetitions = 1;
  int processes = 0;
  double end_to_end_seconds = 0;  // if set, every variant is a profile of that length
  std::string date = "2026-01-01T00:00:00Z";

 private:
  std::string written(bool is_console) const;
};

}  // namespace layer_bench::testing
