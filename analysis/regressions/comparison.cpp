#include "analysis/regressions/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "analysis/regressions/causes.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

std::optional<double> seconds_of(const CaseSummary* each) {
  const bool has_time = each != nullptr && each->time.seconds > 0;
  return has_time ? std::optional(each->time.seconds) : std::nullopt;
}

ComparedCase outline_of(const CasePair& pair) {
  const CaseSummary* before = pair.old_case;
  const CaseSummary* after = pair.new_case;
  ComparedCase compared{
      .name = pair.name(), .old_seconds = seconds_of(before), .new_seconds = seconds_of(after)};
  if (before != nullptr && before->name != compared.name) compared.old_name = before->name;
  if (pair.variant != nullptr && !pair.variant->network.empty()) {
    compared.variant = pair.variant->name;
  }
  return compared;
}

bool do_totals_bound_cases(const Comparison& comparison) {
  std::set<std::string_view> summed;
  for (const NetworkChange& each : comparison.networks) {
    if (!each.is_bounded) return false;
    summed.insert(each.variant);
  }
  return !summed.empty() && std::ranges::all_of(comparison.cases, [&](const ComparedCase& each) {
    return each.verdict != Verdict::kInconclusive || summed.contains(each.variant);
  });
}

int place_of(const ComparedCase& each) {
  if (each.verdict == Verdict::kFailed) return 0;
  if (each.verdict == Verdict::kAdded || each.verdict == Verdict::kRemoved) return 3;
  return each.judgement || !each.causes.empty() ? 1 : 2;
}

}  // namespace

std::string part_among(const Summary& old_side, const Summary& new_side) {
  if (old_side.part == new_side.part && !new_side.was_cut_off) return "";
  return new_side.part.empty() ? "the old run " + old_side.part : "the new run " + new_side.part;
}

std::string Rules::command(std::vector<std::string> words) const {
  words.insert(words.end(), arguments.begin(), arguments.end());
  return "layer_bench " + shell_command(words);
}

double ComparedCase::seconds_lost() const {
  return judgement ? old_seconds.value_or(0) * (judgement->ratio - 1) : 0;
}

void Comparison::add_without_times(const CasePair& pair) {
  const CaseSummary* before = pair.old_case;
  const CaseSummary* after = pair.new_case;
  ComparedCase compared = outline_of(pair);
  const bool ran_before = before != nullptr && before->outcome == Outcome::kMeasured;
  if (after == nullptr) {
    compared.verdict = Verdict::kRemoved;
  } else if (after->outcome == Outcome::kMeasured) {
    compared.verdict = Verdict::kAdded;
    if (before != nullptr) compared.causes = {"did not run before: " + before->message};
  } else if (after->outcome == Outcome::kFailed &&
             (before == nullptr || before->outcome != Outcome::kFailed)) {
    compared.verdict = Verdict::kFailed;
    compared.causes = {after->message};
  } else if (ran_before) {
    compared.verdict = is_gate() ? Verdict::kFailed : Verdict::kRemoved;
    compared.causes = {(is_gate() ? "became unsupported: " : "skipped: ") + after->message};
  } else {
    never_measured.emplace_back(compared.name, name_of(after->outcome) + ": " + after->message);

    return;
  }
  cases.push_back(std::move(compared));
}

ComparedCase& Comparison::add(const CasePair& pair, const std::optional<Judgement>& judgement) {
  const CaseSummary* before = pair.old_case;
  const CaseSummary* after = pair.new_case;
  ComparedCase& compared = cases.emplace_back(outline_of(pair));
  compared.threshold = rules.thresholds.of(compared.name);
  compared.processes = std::min(before->time.processes, after->time.processes);
  compared.shared_with = after->shared_with;
  compared.judgement = judgement;
  if (judgement) compared.verdict = judgement->verdict;
  const double as_measured = compared.new_seconds.value_or(1) / compared.old_seconds.value_or(1);
  if (judgement && is_change(compared.verdict)) {
    compared.causes = causes_of(before->diagnostics, after->diagnostics, judgement->ratio);
  } else if (std::abs(std::log(as_measured)) > std::log1p(compared.threshold)) {
    compared.causes = causes_in_rows(before->diagnostics, after->diagnostics, as_measured);
  } else {
    compared.causes = changes_of_kernel(before->diagnostics, after->diagnostics);
  }
  compared.is_same_code = pair.is_same_code();
  if (compared.is_same_code == true && is_change(compared.verdict)) {
    compared.causes.emplace_back("the very same code ran, so look to the machine");
  }
  if (pair.old_member != nullptr && pair.new_member != nullptr &&
      pair.old_member->calls != pair.new_member->calls) {
    compared.causes.push_back(
        fmt::format("changed calls: {} -> {}", pair.old_member->calls, pair.new_member->calls));
  }
  return compared;
}

void Comparison::finish() {
  std::ranges::stable_sort(cases, {}, [](const ComparedCase& each) {
    return std::pair(place_of(each), -each.seconds_lost());
  });
  if (const auto alike = std::ranges::count(cases, true, &ComparedCase::is_same_code); alike > 0) {
    notes.push_back(
        fmt::format("{} of {} ran the very same code on both sides: the libraries by checksum, the "
                    "engine, the shapes and the settings.",
                    alike, counted(std::ssize(cases), "case")));
  }
  std::vector<std::string> names = field_names(never_measured);
  for (const ComparedCase& each : cases) names.push_back(each.name);
  for (std::string& warning : rules.thresholds.unused(names)) notes.push_back(std::move(warning));
}

bool Comparison::fails(const ComparedCase& each) const {
  return is_gate() && rules.failing.contains(each.verdict);
}

bool Comparison::fails() const {
  const auto regressed = std::ranges::count(networks, Verdict::kRegressed, &NetworkChange::verdict);
  return !has_common_case() || (is_gate() && regressed > 0) ||
         std::ranges::any_of(cases, [&](const ComparedCase& each) { return fails(each); });
}

std::string Comparison::why_undecided() const {
  if (!part.empty()) return part;
  if (count(Verdict::kSame) + count(Verdict::kImproved) == 0 &&
      std::ranges::count(networks, Verdict::kSame, &NetworkChange::verdict) == 0 &&
      !do_totals_bound_cases(*this)) {
    return "no case has a verdict";
  }
  for (const ComparedCase& each : cases) {
    if (each.verdict == Verdict::kInconclusive &&
        (!each.judgement || each.judgement->high >= kDoubling)) {
      return each.name + " may take twice as long";
    }
  }
  for (const NetworkChange& each : networks) {
    const double high = each.end_to_end.value_or(each.sum).high;
    if (each.verdict == Verdict::kInconclusive && high >= kDoubling) {
      return each.variant + " may take twice as long";
    }
  }
  return "";
}

GateResult Comparison::gate() const {
  if (fails()) return GateResult::kFailed;
  if (!is_gate()) return GateResult::kNone;
  return why_undecided().empty() ? GateResult::kPassed : GateResult::kUndecided;
}

bool Comparison::has_common_case() const {
  return count(Verdict::kAdded) + count(Verdict::kRemoved) + count(Verdict::kFailed) <
         std::ssize(cases);
}

int Comparison::count(Verdict verdict) const {
  return static_cast<int>(std::ranges::count(cases, verdict, &ComparedCase::verdict));
}

std::optional<double> Comparison::detectable() const {
  std::vector<double> slowdowns;
  for (const ComparedCase& each : cases) {
    if (each.judgement && each.shared_with.empty()) slowdowns.push_back(each.judgement->detectable);
  }
  return slowdowns.empty() ? std::nullopt : std::optional(median(slowdowns));
}

}  // namespace layer_bench
