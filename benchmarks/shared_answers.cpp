#include "benchmarks/shared_answers.h"

#include <unordered_map>

namespace layer_bench {
namespace {

// Roughly the seconds that measuring takes on a small CPU. Only the ratios matter.
double effort_of(const Case& wanted) {
  const Cost cost = wanted.op().cost();
  return 0.03 + (static_cast<double>(cost.flops) / 2e10) +
         (static_cast<double>(cost.bytes()) / 5e8);
}

}  // namespace

SharedAnswers::SharedAnswers(std::span<const Case> cases, const Options& options, Ask ask)
    : cases_(cases), options_(options), ask_(std::move(ask)) {
  std::unordered_map<std::string, std::size_t> works;
  for (const Case& each : cases) {
    const auto [work, is_new] = works.try_emplace(each.sharing_key(options.shares), works.size());
    progress_.push_back({.work = work->second});
    if (is_new) total_effort_ += options.repetitions * effort_of(each);
  }
  works_.resize(works.size());
}

const SharedAnswer& SharedAnswers::next_repetition(std::size_t case_index) {
  Progress& progress = progress_[case_index];
  Repetitions& repetitions = works_[progress.work];
  if (progress.repetitions == repetitions.size()) {
    repetitions.push_back(measure(case_index, repetitions));
    effort_done_ += effort_of(cases_[case_index]);
  }
  return repetitions[progress.repetitions++];
}

// As in Google Benchmark, every repetition makes as many launches as the first. Its statistics
// crash if one that was skipped comes before one that was not.
SharedAnswer SharedAnswers::measure(std::size_t case_index, const Repetitions& earlier) {
  Request request{
      .case_index = case_index, .rule = options_.rule, .wants_probes = options_.wants_probes};
  if (!earlier.empty()) {
    if (earlier.back().answer.outcome != Outcome::kMeasured) return earlier.back();
    request.rule.launches = earlier.front().answer.samples.launches;
  }
  return {.answer = ask_(request, effort_done_ / total_effort_),
          .measured_for = &cases_[case_index]};
}

}  // namespace layer_bench
