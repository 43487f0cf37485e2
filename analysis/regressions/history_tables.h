#pragma once

#include <ostream>
#include <span>
#include <string>

#include "analysis/regressions/history_check.h"
#include "analysis/regressions/history_series.h"
#include "results/report/page.h"
#include "results/table.h"

namespace layer_bench {

Table runs_table(std::span<const HistoryRun> runs);

// A row for each series, with its trend drawn. JSON also gets every run's id and time.
Table trends_table(std::span<const Series> all, TableFormat format);

// A row for each case in each run.
void print_points(std::ostream& out, const History& history, std::span<const Series> all,
                  TableFormat format);

// Bars from low to high, at most that many. Each is the median of its share of the times.
std::string sparkline(std::span<const double> seconds, std::size_t width);

Page history_page(const std::string& database, std::span<const HistoryRun> runs,
                  std::span<const Series> all, const HistoryFindings& findings);

}  // namespace layer_bench
