#pragma once

#include <span>
#include <string>

#include "analysis/regressions/history_check.h"
#include "results/report/page.h"

namespace layer_bench {

Page history_page(const std::string& database, std::span<const HistoryRun> runs,
                  std::span<const Series> all, const HistoryFindings& findings);

}  // namespace layer_bench
