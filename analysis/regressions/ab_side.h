#pragma once

#include <string>
#include <unordered_map>

#include "benchmarks/cases/filter.h"
#include "benchmarks/runner/worker.h"
#include "results/summary.h"

namespace layer_bench {

// One command of `ab`: its worker, and what is known of its cases so far.
class AbSide {
 public:
  AbSide(const WorkerCommand& command, const Filter& filter);

  // Each case counts as measured, with no time, until it is known not to run.
  const Summary& summary() const { return summary_; }
  const Record& context() const { return manifest_.context; }
  const std::vector<std::string>& inputs() const { return manifest_.inputs; }
  const std::string& work_of(const CaseSummary& each) const { return works_.at(&each); }
  bool is_end_to_end(const CaseSummary& each) const { return first_cases_.contains(&each); }
  Worker& worker() { return worker_; }

  // Each updates the summary of that case, and of those of the same work. They give false, or
  // nothing, if it does not run.
  bool examine(const CaseSummary& each);
  std::optional<double> time_slice(const CaseSummary& each);

  // Adds them to its diagnostics, if they can be read.
  void read_counters(const CaseSummary& each);

 private:
  Measurement measure(const CaseSummary& each, bool wants_counters);
  CaseSummary row_of(const CaseSummary& each, bool wants_counters);
  void update(const CaseSummary& each, const CaseSummary& found);

  Worker worker_;
  Manifest manifest_;
  Summary summary_;
  std::unordered_map<const CaseSummary*, std::string> works_;
  std::unordered_map<const CaseSummary*, std::string> first_cases_;  // of each network end to end
  std::unordered_map<std::string, std::vector<CaseSummary*>> cases_of_work_;
};

}  // namespace layer_bench
