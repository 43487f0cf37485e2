#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <unordered_map>

#include "benchmarks/runner/google_benchmark.h"
#include "benchmarks/runner/messages.h"
#include "benchmarks/runner/run_messages.h"
#include "results/io/journal.h"

namespace layer_bench {

// The one loop of a run. It has each group of the manifest's cases measured, as often and in as
// many processes as the options say, and pushes the results forward: to the journal at once, and
// through Google Benchmark to the sink as soon as a case and all before it are complete.
//
//   Runner runner(manifest, pool.executors(), {.processes = 5, .journal = &journal});
//   const RunMessages messages = runner.run(output);
class Runner {
 public:
  struct Options {
    int processes = 0;      // as --runs
    RepetitionFlags flags;  // whose repetitions are those in each process
    Journal* journal = nullptr;
  };

  // The manifest must outlive it. Several executors work side by side, each on a share of the
  // groups.
  Runner(const Manifest& manifest, std::vector<Executor*> executors, Options options);

  // Takes an entry of an earlier run's journal, and returns how many results that is. Throws
  // InputError if it does not fit.
  std::size_t restore(const Value& entry);

  // Measures the rest, and returns what the rows show.
  RunMessages run(RowSink& sink);

 private:
  struct CaseProgress {
    double effort = 0;  // its share of its group's
    int repetitions = 0;
    std::int64_t launches = 0;  // of the first
  };

  int repetitions_in_all() const {
    return std::max(1, options_.processes) * options_.flags.repetitions;
  }
  int repetitions_done(std::size_t group) const;
  void measure_share(Executor& executor, const std::vector<std::size_t>& groups, RowSink& sink);
  void measure(std::size_t group, Executor& executor, RowSink& sink);
  void keep(std::size_t index, const Value& result);
  void report_complete_cases(RowSink& sink);

  const Manifest& manifest_;
  std::vector<Executor*> executors_;
  Options options_;
  double total_effort_ = 0;
  std::unordered_map<std::string_view, std::size_t> indices_;  // by name, once a journal is read

  std::mutex mutex_;  // for all below, the journal and the sink
  std::vector<CaseProgress> progress_;
  std::vector<std::vector<std::string>> waiting_;  // by case; as JSON, which is small
  std::map<std::size_t, Value> unmeasured_;        // by case: the result that its later ones repeat
  std::size_t cases_reported_ = 0;
  double effort_done_ = 0;
  RunMessages messages_;
  std::exception_ptr failure_;
};

}  // namespace layer_bench
