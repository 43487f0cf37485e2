#pragma once

#include <exception>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <span>

#include "benchmarks/runner/google_benchmark.h"
#include "benchmarks/runner/messages.h"
#include "benchmarks/runner/run_messages.h"

namespace layer_bench {

// Has the cases of an offer measured, a batch at a time, and keeps each result until its turn.
class Scheduler {
 public:
  using TakeRow = std::function<void(const Row&)>;

  // A worker, or what stands for one.
  struct Station {
    std::string device;  // for its rows to name, if there are several
    std::function<std::vector<Measurement>(const RowsRequest&)> rows;
    std::function<void()> end_process = [] {};
  };

  struct Options {
    int processes = 0;      // as --runs; with 0 and one station, a batch is measured at its turn
    RepetitionFlags flags;  // whose repetitions are those in each process
    std::string digest;     // see RowsRequest
    // Is given each batch's results once they are in, as `restore` takes them.
    std::function<void(const Value&)> record = [](const Value&) {};
    std::function<void(double fraction_done, const std::string& activity)> show_progress =
        [](double, const std::string&) {};
  };

  // The offer must outlive it.
  Scheduler(const Manifest& offer, std::vector<Station> stations, Options options);

  int repetitions_in_all() const;

  // Takes what an earlier campaign of the same offer recorded, and returns how many results that
  // is. Throws InputError if it does not fit.
  std::size_t restore(const Value& entry);
  // Measures the rest, has Google Benchmark make the rows, and returns what they show.
  RunMessages run(const TakeRow& display, const TakeRow& store);

 private:
  struct BatchProgress {
    int repetitions = 0;
    std::int64_t launches = 0;  // of the first
  };

  Measurement next_repetition(std::size_t case_index);
  void measure_everything();
  void measure_share(const Station& station, const std::vector<std::size_t>& batches);
  void measure(std::size_t batch, const Station& station);
  void keep(std::size_t batch, const List& results);

  const Manifest* offer_;
  std::vector<Station> stations_;
  Options options_;
  std::vector<std::size_t> batch_of_case_;
  double total_effort_ = 0;

  std::mutex mutex_;  // for all below, and for the options' functions
  std::vector<BatchProgress> progress_;
  std::vector<std::list<std::string>> waiting_;    // by case; as JSON, which is small
  std::map<std::size_t, std::string> unmeasured_;  // by case: the result that its later ones repeat
  double effort_done_ = 0;
  std::exception_ptr failure_;
};

}  // namespace layer_bench
