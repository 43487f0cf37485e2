#include "analysis/advice/advised_run.h"

#include <iostream>

#include "benchmarks/runner/runner.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

// A trial that crashes the worker is left out of the next attempt.
Value advice_from(Worker& worker, double largest_error) {
  Record crashed;
  while (true) {
    const Record request{{"largest_error", largest_error}, {"crashed_trials", crashed}};
    if (std::optional<Value> advice = worker.ask("advice", request, 0)) return *advice;
    const std::string trial = worker.at_work().empty() ? "" : std::to_string(worker.at_work()[0]);
    if (trial.empty() || find_field(crashed, trial) != nullptr) {
      throw std::runtime_error("there is no advice, since " + worker.loss());
    }
    crashed.emplace_back(trial, worker.loss());
  }
}

}  // namespace

// The profile's worker ends first, so that CUPTI is never attached where the advice is timed.
Run advised_run(WorkerPool& pool, const Manifest& manifest, double largest_error) {
  std::cerr << manifest.banner;
  RowKeeper keeper;
  const RunMessages findings = Runner(manifest, pool.executors(), {}).run(keeper);
  for (const std::string& message : findings.messages()) say(message);
  if (findings.is_failure() || keeper.rows.empty()) {
    throw std::runtime_error("there is no advice for a network that does not run right as it is");
  }
  Run run = manifest.run();
  run.rows = std::move(keeper.rows);
  run.context.emplace_back("advice", advice_from(pool.first_worker(), largest_error));
  return run;
}

}  // namespace layer_bench
