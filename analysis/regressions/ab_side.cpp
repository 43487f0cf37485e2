#include "analysis/regressions/ab_side.h"

#include "analysis/regressions/pairing.h"
#include "results/diagnostics.h"
#include "results/io/inferred_variants.h"

namespace layer_bench {

AbSide::AbSide(const WorkerCommand& command, const Filter& filter)
    : worker_(command), manifest_(worker_.manifest()) {
  Run run = manifest_.run();
  if (run.variants.empty()) {  // as of the first release
    for (const ListedCase& each : manifest_.cases) {
      run.rows.push_back({.layer = layer_from(each.layer)});
    }
    infer_variants(run);
  }
  summary_ = {.origin = command.label,
              .platform = platform_of(run),
              .variants = std::move(run.variants),
              .part = part_of({&run, 1})};
  std::unordered_map<std::string, std::string> works;  // by case
  for (const ListedCase& each : manifest_.cases) {
    summary_.cases.push_back({.name = each.name});
    works[each.name] = each.work;
  }
  std::unordered_map<std::string, std::string> first_cases;  // by variant
  for (const Variant& variant : summary_.variants) {
    const auto first = std::ranges::find_if(
        variant.layers, [&](const Member& member) { return works.contains(member.case_name); });
    if (!variant.settings || !variant.settings->profile || first == variant.layers.end()) continue;
    summary_.end_to_ends.push_back({.name = variant.name});
    first_cases[variant.name] = first->case_name;
  }
  summary_ = selected(std::move(summary_), filter);
  for (CaseSummary& each : summary_.cases) {
    cases_of_work_[works_[&each] = works[each.name]].push_back(&each);
  }
  for (CaseSummary& each : summary_.end_to_ends) {
    cases_of_work_[works_[&each] = each.name].push_back(&each);
    first_cases_[&each] = first_cases[each.name];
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

Measurement AbSide::measure(const CaseSummary& each, bool wants_counters) {
  const std::string& name = is_end_to_end(each) ? first_cases_.at(&each) : each.name;
  Measurement result = worker_.rows({.cases = {name}, .counters = wants_counters}).front();
  if (result.outcome == Outcome::kFailed) worker_.stop();  // since it may have broken the device
  return result;
}

CaseSummary AbSide::row_of(const CaseSummary& each, bool wants_counters) {
  const Measurement result = measure(each, wants_counters);
  return {.outcome = result.outcome,
          .message = result.message,
          .diagnostics =
              diagnostics_of({.counters = result.counters, .layer = result.layer}, context())};
}

std::optional<double> AbSide::time_slice(const CaseSummary& each) {
  if (is_end_to_end(each)) {
    if (const auto whole = measure(each, false).layer.end_to_end) return whole->seconds;
    update(each, {.outcome = Outcome::kSkipped});
    return std::nullopt;
  }
  const TimeSlice slice = worker_.slice(each.name);
  if (slice.outcome == Outcome::kMeasured) return slice.seconds;
  update(each, {.outcome = slice.outcome, .message = slice.message});
  return std::nullopt;
}

void AbSide::update(const CaseSummary& each, const CaseSummary& found) {
  for (CaseSummary* alike : cases_of_work_.at(work_of(each))) {
    alike->outcome = found.outcome;
    alike->message = found.message;
    alike->diagnostics = found.diagnostics;
  }
}

}  // namespace layer_bench
