#pragma once

#include <span>

#include "analysis/regressions/history_series.h"
#include "analysis/regressions/thresholds.h"
#include "results/table.h"

namespace layer_bench {

struct HistoryFindings {
  Table table;         // a row for each step, creep, and case that no longer runs
  bool fails = false;  // a slowdown or a failure still stands
};

HistoryFindings check_history(const History& history, std::span<const Series> all,
                              const Thresholds& thresholds);

}  // namespace layer_bench
