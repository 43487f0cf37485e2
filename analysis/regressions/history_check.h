#pragma once

#include <span>

#include "analysis/regressions/history_series.h"
#include "analysis/regressions/thresholds.h"
#include "analysis/regressions/verdict.h"
#include "results/table.h"

namespace layer_bench {

struct HistoryFindings {
  Table table;  // a row for each step, creep, and case that no longer runs
  GateResult gate = GateResult::kPassed;  // it fails if a slowdown or a failure still stands
};

// The cases come first: see load_trends.
HistoryFindings check_history(const History& history, std::span<const Series> all,
                              const Thresholds& thresholds);

}  // namespace layer_bench
