#include "analysis/regressions/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "analysis/regressions/case_settings.h"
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
  for (const CaseSummary* each : {before, after}) {
    if (each == nullptr) continue;
    compared.calls = value_of(each->traits, "calls").as_number().value_or(1);
    compared.variants = each->variants;
  }
  if (!pair.missing_from.empty()) compared.variants = pair.missing_from;
  return compared;
}

int place_of(const ComparedCase& each) {
  if (each.verdict == Verdict::kFailed) return 0;
  if (each.verdict == Verdict::kAdded || each.verdict == Verdict::kRemoved) return 3;
  return each.judgement || !each.causes.empty() ? 1 : 2;
}

// Those that sum anything, by their numbers, so that b2 comes before b16.
std::vector<NetworkChange> in_order(const std::map<std::string, NetworkChange>& by_variant) {
  std::vector<NetworkChange> changes;
  for (const auto& [variant, change] : by_variant) {
    if (change.cases > 0) changes.push_back(change);
  }
  std::ranges::sort(changes, [](const NetworkChange& first, const NetworkChange& second) {
    return strverscmp(first.variant.c_str(), second.variant.c_str()) < 0;
  });
  return changes;
}

}  // namespace

std::string Rules::command(std::vector<std::string> words) const {
  words.insert(words.end(), arguments.begin(), arguments.end());
  return "layer_bench " + shell_command(words);
}

double ComparedCase::seconds_lost() const {
  return judgement ? old_seconds.value_or(0) * (judgement->ratio - 1) : 0;
}

void NetworkChange::add(const ComparedCase& each, bool is_summed) {
  ++(is_summed ? cases : left_out);
  if (!is_summed) return;
  const double before = each.calls * each.old_seconds.value_or(0);
  const double after = each.calls * each.new_seconds.value_or(0);
  old_seconds += before;
  new_seconds += after;
  seconds_lost += each.judgement ? each.calls * each.seconds_lost() : after - before;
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
    unlisted.push_back(std::move(compared));
    return;
  }
  cases.push_back(std::move(compared));
}

void Comparison::add_untouched(const CasePair& pair) { unlisted.push_back(outline_of(pair)); }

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
    compared.causes = causes_of(before->traits, after->traits, judgement->ratio);
  } else if (std::abs(std::log(as_measured)) > std::log1p(compared.threshold)) {
    compared.causes = causes_in_rows(before->traits, after->traits, as_measured);
  } else {
    compared.causes = changes_of_kernel(before->traits, after->traits);
  }
  return compared;
}

void Comparison::finish() {
  std::ranges::stable_sort(cases, {}, [](const ComparedCase& each) {
    return std::pair(place_of(each), -each.seconds_lost());
  });
  if (rules.across.has("fuse") && rules.across.keys.size() > 1) {
    notes.emplace_back("the networks' sums leave out the layers that were fused away");
  }
  std::vector<std::string> names = field_names(never_measured);
  for (const ComparedCase& each : cases) names.push_back(each.name);
  for (std::string& warning : rules.thresholds.unused(names)) notes.push_back(std::move(warning));
}

bool Comparison::fails(const ComparedCase& each) const {
  return is_gate() && rules.failing.contains(each.verdict);
}

bool Comparison::fails() const {
  return !has_common_case() ||
         std::ranges::any_of(cases, [&](const ComparedCase& each) { return fails(each); });
}

bool Comparison::has_common_case() const {
  return count(Verdict::kAdded) + count(Verdict::kRemoved) + count(Verdict::kFailed) <
         std::ssize(cases);
}

int Comparison::count(Verdict verdict) const {
  return static_cast<int>(std::ranges::count(cases, verdict, &ComparedCase::verdict));
}

std::vector<NetworkChange> Comparison::by_network() const {
  std::map<std::string, NetworkChange> by_variant;
  const bool is_across_fusion = rules.across.keys == std::vector<std::string>{"fuse"};
  const auto sums_of = [&](const ComparedCase& each) {
    std::vector<std::string> names = each.variants;
    if (names.empty() && is_of_another_program(each.name)) names = {"all"};
    for (std::string& name : names) {
      if (is_across_fusion) name = replace_all(name, "/fuse:true", "");
    }
    return names;
  };
  // A layer that keeps its dtype, say, is also in variants that are held against no other.
  for (const ComparedCase& each : cases) {
    if (!is_gate() && (!each.judgement || each.variants.size() > 1)) continue;
    for (const std::string& name : sums_of(each)) by_variant.try_emplace(name, name);
  }
  const auto add_to_sums = [&](const ComparedCase& each, bool is_summed) {
    for (const std::string& name : sums_of(each)) {
      if (by_variant.contains(name)) by_variant.at(name).add(each, is_summed);
    }
  };
  for (const ComparedCase& each : cases) {
    const bool is_fused_away = is_across_fusion && each.causes.empty() &&
                               each.old_seconds.has_value() != each.new_seconds.has_value();
    add_to_sums(each, each.judgement || is_fused_away);
  }
  for (const ComparedCase& each : unlisted) add_to_sums(each, each.new_seconds.has_value());
  return in_order(by_variant);
}

std::optional<double> Comparison::detectable() const {
  std::vector<double> slowdowns;
  for (const ComparedCase& each : cases) {
    if (each.judgement && each.shared_with.empty()) slowdowns.push_back(each.judgement->detectable);
  }
  return slowdowns.empty() ? std::nullopt : std::optional(median(slowdowns));
}

}  // namespace layer_bench
