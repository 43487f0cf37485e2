#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/runner/messages.h"
#include "support/terminal.h"

namespace layer_bench {

// A run that gains one fresh process at a time, each for the cases that its caller still wants,
// until its time is spent. `check` and `baseline save` measure this way.
class GrowingRun {
 public:
  using Choice = std::function<bool(const std::string& case_name)>;

  // The manifest's groups must be those of `--runs`. The cases that are not `wanted` count as left
  // out by the options. By default it may take 90 s, or eight times its first process.
  GrowingRun(Manifest manifest, Executor& executor, const Choice& wanted,
             std::optional<double> max_seconds);

  // Of the cases that are wanted, in their order.
  std::vector<std::string> names() const;
  std::string banner() const;
  int processes() const { return processes_; }
  double seconds() const { return clock_.seconds(); }
  bool has_time() const;

  // The first process measures all its cases, however long that takes. A case that was skipped or
  // has failed is not tried again.
  void add_process(const Choice& chosen);
  // The failures among its results stay.
  void forget_latest_process();

  // With no rows.
  Run outline() const { return manifest_.run(); }
  // With the rows of the processes from that one on, counting from 0.
  Run run(int first_process = 0) const;

 private:
  Manifest manifest_;
  Executor& executor_;
  std::vector<bool> is_wanted_;                    // by case
  std::vector<std::vector<Measurement>> results_;  // likewise
  int processes_ = 0;
  WallClock clock_;
  std::optional<double> max_seconds_;
  double longest_request_seconds_ = 0;  // of the latest process
  ProgressBar progress_ = progress_on_stderr();
};

}  // namespace layer_bench
