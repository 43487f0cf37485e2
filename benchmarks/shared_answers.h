#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "benchmarks/sampler.h"

namespace layer_bench {

struct SharedAnswer {
  Answer answer;
  const Case* measured_for = nullptr;
};

// Hands out the repetitions of each case. The nth repetition of cases that do the same work is
// measured once.
class SharedAnswers {
 public:
  struct Options {
    StoppingRule rule;
    int repetitions = 1;
    bool shares = true;
    bool wants_probes = false;
  };
  // Is also told roughly what part of all the measuring is done.
  using Ask = std::function<Answer(const Request&, double fraction_done)>;

  SharedAnswers(std::span<const Case> cases, const Options& options, Ask ask);

  const SharedAnswer& next_repetition(std::size_t case_index);

 private:
  using Repetitions = std::deque<SharedAnswer>;
  struct Progress {
    std::size_t work = 0;  // its place in `works_`
    std::size_t repetitions = 0;
  };

  SharedAnswer measure(std::size_t case_index, const Repetitions& earlier);

  std::span<const Case> cases_;
  Options options_;
  Ask ask_;
  std::vector<Repetitions> works_;
  std::vector<Progress> progress_;  // of each case
  double total_effort_ = 0;
  double effort_done_ = 0;
};

}  // namespace layer_bench
