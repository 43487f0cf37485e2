#include "benchmarks/workers/fresh_runs.h"

#include <fmt/format.h>

#include <algorithm>

namespace layer_bench {

std::vector<std::vector<CaseResult>> measure_in_fresh_processes(Worker& worker, const Offer& offer,
                                                                const FreshRuns& runs) {
  std::vector<std::vector<CaseResult>> results(offer.cases.size());
  const double in_all =
      1.0 * runs.processes * runs.repetitions * static_cast<double>(results.size());
  double done = 0;
  const auto measure = [&](const std::vector<std::size_t>& group, int process) {
    RowsRequest request{.revisits = true};
    for (const std::size_t index : group) request.cases.push_back(offer.cases.at(index).name);
    runs.show_progress(done / in_all, fmt::format("run {} of {}: {}", process + 1, runs.processes,
                                                  request.cases.front()));
    std::vector<CaseResult> rows = worker.rows(request);
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (rows[i].layer.empty()) {
        rows[i].layer = offer.cases[group[i]].layer;
        rows[i].layer.emplace_back("verified", false);
      }
      rows[i].layer.emplace_back("process", process);
      results[group[i]].push_back(std::move(rows[i]));
    }
    done += static_cast<double>(group.size());
  };
  for (int process = 0; process < runs.processes; ++process) {
    for (const std::vector<std::size_t>& group : offer.groups) {
      for (int repetition = 0; repetition < runs.repetitions; ++repetition) measure(group, process);
    }
    worker.stop();
  }
  // Google Benchmark's statistics crash if one that was skipped comes before one that was not.
  for (std::vector<CaseResult>& of_case : results) {
    std::ranges::stable_partition(
        of_case, [](const CaseResult& result) { return result.outcome == Outcome::kMeasured; });
  }
  return results;
}

}  // namespace layer_bench
