#include "analysis/regressions/baseline_update.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/terminal.h"

namespace layer_bench {
namespace {

// Counts those that are new.
std::size_t accept_cases(std::vector<CaseSummary>& lines, const std::vector<CaseSummary>& cases) {
  std::map<std::string, std::size_t> places;
  for (const CaseSummary& line : lines) places.emplace(line.name, places.size());
  const std::size_t before = lines.size();
  for (const CaseSummary& each : cases) {
    const auto [place, is_new] = places.try_emplace(each.name, lines.size());
    CaseSummary& line = is_new ? lines.emplace_back(each) : lines[place->second];
    if (line.outcome == Outcome::kMeasured && each.outcome == Outcome::kSkipped) {
      say(fmt::format("warning: {} is accepted as unsupported: {}", each.name, each.message));
    }
    line = each;
  }
  return lines.size() - before;
}

// A layer is accepted only with its time. One that is gone stays while the runs have no time for a
// new one that may have taken its place.
void accept_layers(Variant& kept, const Variant& measured, const Filter& filter,
                   const CaseIndex& cases) {
  std::set<std::string> known;
  for (const Member& member : kept.layers) known.insert(member.case_name);
  std::set<std::string> present;
  std::vector<Member> accepted;
  std::vector<const Member*> pending;
  for (const Member& member : measured.layers) {
    present.insert(member.case_name);
    if (member.role == Member::Role::kView || cases.contains(member.case_name)) {
      accepted.push_back(member);
    } else if (!known.contains(member.case_name)) {
      pending.push_back(&member);
    }
  }
  std::erase_if(kept.layers, [&](const Member& old) {
    const auto may_replace_it = [&](const Member* member) { return member->op == old.op; };
    return measured.lists_all_layers && !present.contains(old.case_name) &&
           filter.selects(old.case_name) && std::ranges::none_of(pending, may_replace_it);
  });
  if (measured.lists_all_layers && !kept.lists_all_layers) {
    for (const Member* member : pending) accepted.push_back(*member);
    kept.lists_all_layers = true;
  }
  merge_members(kept, accepted);
  if (!measured.point.empty()) kept.point = measured.point;
}

bool has_every_selected_case(const Summary& baseline) {
  const CaseIndex lines = index_of(baseline.cases);
  return std::ranges::all_of(baseline.variants, [&](const Variant& variant) {
    return variant.lists_all_layers &&
           std::ranges::all_of(variant.layers, [&](const Member& member) {
             return member.role != Member::Role::kSelected || lines.contains(member.case_name);
           });
  });
}

void prune_variants(Summary& baseline, const Summary& runs, const Filter& filter) {
  const CaseIndex lines = index_of(baseline.cases);
  std::set<std::string> measured;
  for (const Variant& variant : runs.variants) measured.insert(variant.name);
  std::erase_if(baseline.variants, [&](const Variant& variant) {
    return !measured.contains(variant.name) &&
           std::ranges::none_of(variant.layers, [&](const Member& member) {
             return lines.contains(member.case_name) && !filter.selects(member.case_name);
           });
  });
}

}  // namespace

bool keep_acceptable_cases(Summary& runs) {
  const auto failures = std::erase_if(runs.cases, [](const CaseSummary& each) {
    const bool has_failed = each.outcome == Outcome::kFailed;
    if (has_failed) say(fmt::format("error: {} is not accepted: {}", each.name, each.message));
    return has_failed;
  });
  const auto crowded =
      std::ranges::count_if(runs.cases, [](const auto& each) { return each.time.was_crowded; });
  if (crowded > 0) {
    say(fmt::format("warning: other work kept {} waiting, whose times may be too high",
                    counted(crowded, "case")));
  }
  const auto is_of_one_process = [](const CaseSummary& each) { return each.time.processes == 1; };
  if (!runs.cases.empty() && std::ranges::all_of(runs.cases, is_of_one_process)) {
    say("warning: one process shows only large changes; `baseline save --network NAME` measures "
        "many, as far as --max-time allows");
  }
  return failures == 0;
}

BaselineChanges update_baseline(Summary& baseline, Summary& runs, const Filter& filter,
                                bool prunes) {
  const Platform& ours = baseline.platform;
  if (ours.device != runs.platform.device || ours.has_other_threads_than(runs.platform)) {
    throw InputError(fmt::format("{} is for {}, but {} ran on {}; `baseline save` starts afresh",
                                 baseline.origin, ours.text(), runs.origin, runs.platform.text()));
  }
  if (prunes && !runs.part.empty()) {
    throw InputError(fmt::format("--prune would drop the cases that {} lacks, since it {}",
                                 runs.origin, runs.part));
  }
  BaselineChanges changes;
  if (prunes) {
    const CaseIndex present = index_of(runs.cases);
    changes.pruned = std::erase_if(baseline.cases, [&](const CaseSummary& each) {
      return filter.selects(each.name) && !present.contains(each.name);
    });
    prune_variants(baseline, runs, filter);
  }
  changes.has_failures = !keep_acceptable_cases(runs);
  changes.added = accept_cases(baseline.cases, runs.cases);
  accept_cases(baseline.end_to_ends, runs.end_to_ends);

  const CaseIndex accepted = index_of(runs.cases);
  std::map<std::string, std::size_t> places;
  for (const Variant& variant : baseline.variants) places.emplace(variant.key(), places.size());
  for (const Variant& variant : runs.variants) {
    const auto [place, is_new] = places.try_emplace(variant.key(), baseline.variants.size());
    if (is_new) {
      baseline.variants.push_back(variant);
    } else {
      accept_layers(baseline.variants[place->second], variant, filter, accepted);
    }
  }
  if (has_every_selected_case(baseline)) baseline.part.clear();
  return changes;
}

}  // namespace layer_bench
