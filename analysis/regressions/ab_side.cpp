#include "analysis/regressions/ab_side.h"

#include "results/diagnostics.h"

namespace layer_bench {

AbSide::AbSide(const WorkerCommand& command, const Filter& filter)
    : worker_(command), offer_(worker_.offer()) {
  Run run{.origin = command.label, .context = context()};
  for (const auto& [name, work, layer] : offer_.cases) {
    if (!filter.selects(name)) continue;
    run.rows.push_back({.run_name = name, .outcome = Outcome::kSkipped, .layer = layer});
    works_[name] = work;
  }
  summary_ = summarize({&run, 1});
  for (CaseSummary& each : summary_.cases) {
    each.outcome = Outcome::kMeasured;
    cases_of_work_[work_of(each)].push_back(&each);
  }
}

bool AbSide::examine(const CaseSummary& each) {
  update(each, row_of(each, false));
  return each.outcome == Outcome::kMeasured;
}

void AbSide::read_counters(const CaseSummary& each) {
  const CaseSummary found = row_of(each, true);
  if (found.outcome == Outcome::kMeasured) update(each, found);
}

CaseSummary AbSide::row_of(const CaseSummary& each, bool wants_counters) {
  const Measurement result =
      worker_.rows({.cases = {each.name}, .wants_counters = wants_counters}).front();
  Row row{.layer = result.layer};
  for (const auto& [name, reading] : result.counters) {
    row.counters.emplace_back(name, reading.value);
  }
  return {.outcome = result.outcome,
          .message = result.message,
          .traits = diagnostics_of(row, context())};
}

std::optional<double> AbSide::time_slice(const CaseSummary& each) {
  const TimeSlice slice = worker_.slice(each.name);
  if (slice.outcome == Outcome::kMeasured) return slice.seconds;
  update(each, {.outcome = slice.outcome, .message = slice.message});
  return std::nullopt;
}

void AbSide::update(const CaseSummary& each, const CaseSummary& found) {
  for (CaseSummary* alike : cases_of_work_.at(work_of(each))) {
    alike->outcome = found.outcome;
    alike->message = found.message;
    alike->traits = found.traits;
  }
}

}  // namespace layer_bench
