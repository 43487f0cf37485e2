#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/filter.h"
#include "results/io/history.h"

namespace layer_bench {

// Which runs of a history to look at.
struct RunChoice {
  std::string machine;  // part of HistoryRun::machine
  std::string since;    // a run's id, or the start of a commit
  int last = 0;         // of each machine; 0 for all
};

// The oldest first. Throws InputError if a choice matches none.
std::vector<HistoryRun> choose_runs(const History& history, const RunChoice& choice);

// A run's id, or else the first run whose commit starts so. Throws InputError.
const HistoryRun& find_run(const std::vector<HistoryRun>& runs, const std::string& id_or_commit);

// One case, or one network's total, on one machine.
struct Series {
  History::Subject subject = History::Subject::kCase;
  std::string name;
  std::string machine;
  std::vector<HistoryPoint> points;  // the oldest first
};

// They point into `runs`. Throws InputError if the filter matches no case of those runs.
std::vector<Series> load_series(const History& history, const std::vector<HistoryRun>& runs,
                                const std::string& pattern,
                                History::Subject subject = History::Subject::kCase);

// Those of the cases, and then those of the networks.
std::vector<Series> load_trends(const History& history, const std::vector<HistoryRun>& runs,
                                const std::string& pattern);

}  // namespace layer_bench
