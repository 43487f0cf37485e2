#include "results/io/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "analysis/stored_inputs.h"
#include "cli/commands.h"
#include "results/io/outputs.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

constexpr auto kUsualFile = "layer_bench.baseline";

bool holds_baseline(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && baseline_kind().recognises(file);
}

// The cases of the runs that the filter selects.
Summary load_runs(const std::vector<std::string>& words, const std::string& pattern) {
  if (words.empty()) throw InputError("baseline needs a run, as --benchmark_out writes it");
  const Filter filter(pattern, "--filter");
  StoredSide side = load_side(files_named(words));
  if (side.plan) throw InputError(side.plan->origin + " is a plan, which has no times");
  for (const std::string& warning : side.summary.warnings) say("warning: " + warning);
  return selected(std::move(side.summary), filter);
}

// A failure that a baseline held would never fail a gate again.
bool drop_failures(Summary& runs) {
  const auto dropped = std::erase_if(runs.cases, [](const CaseSummary& each) {
    const bool has_failed = each.outcome == Outcome::kFailed;
    if (has_failed) say(fmt::format("error: {} is not accepted: {}", each.name, each.message));
    return has_failed;
  });
  return dropped > 0;
}

void warn_of_weak_times(const Summary& runs) {
  const auto crowded =
      std::ranges::count_if(runs.cases, [](const auto& each) { return each.time.was_crowded; });
  if (crowded > 0) {
    say(fmt::format("warning: other work kept {} waiting, whose times may be too high",
                    counted(crowded, "case")));
  }
  if (std::ranges::all_of(runs.cases, [](const auto& each) { return each.time.processes == 1; })) {
    say("warning: one process shows only large changes; measure with --runs 5");
  }
}

std::set<std::string> names_in(const Summary& runs) {
  std::set<std::string> names;
  for (const CaseSummary& each : runs.cases) names.insert(each.name);
  return names;
}

// Drops the selected cases that the runs lack, and counts them.
std::size_t prune(Summary& baseline, const Summary& runs, const Filter& filter) {
  const std::set<std::string> present = names_in(runs);
  return std::erase_if(baseline.cases, [&](const CaseSummary& each) {
    return filter.selects(each.name) && !present.contains(each.name);
  });
}

// Those that the runs say nothing of, and that keep a line which the runs do not replace.
std::set<std::string> untouched_variants(const Summary& baseline, const Summary& runs) {
  const std::set<std::string> replaced = names_in(runs);
  std::set<std::string> variants;
  for (const CaseSummary& line : baseline.cases) {
    if (!replaced.contains(line.name)) variants.insert(line.variants.begin(), line.variants.end());
  }
  for (const CaseSummary& each : runs.cases) {
    for (const std::string& name : each.variants) variants.erase(name);
  }
  return variants;
}

// A case that a narrower run measures again stays at its point, and in the totals that it shares.
CaseSummary in_place_of(const CaseSummary& line, CaseSummary each,
                        const std::set<std::string>& untouched) {
  std::vector<std::string> kept = line.variants;
  std::erase_if(kept, [&](const std::string& name) { return !untouched.contains(name); });
  each.variants.insert(each.variants.begin(), kept.begin(), kept.end());
  const Value* point = find_field(line.params, "point");
  if (point != nullptr && find_field(each.params, "point") == nullptr) {
    each.params.emplace_back("point", *point);
  }
  return each;
}

// Counts the cases that are new to it.
std::size_t accept(Summary& baseline, const Summary& runs) {
  const std::set<std::string> untouched = untouched_variants(baseline, runs);
  std::map<std::string, std::size_t> places;
  for (const CaseSummary& each : baseline.cases) places.emplace(each.name, places.size());
  for (const CaseSummary& each : runs.cases) {
    const auto place = places.find(each.name);
    if (place == places.end()) {
      baseline.cases.push_back(each);
      continue;
    }
    CaseSummary& line = baseline.cases[place->second];
    if (line.outcome == Outcome::kMeasured && each.outcome == Outcome::kSkipped) {
      say(fmt::format("warning: {} is accepted as unsupported: {}", each.name, each.message));
    }
    line = in_place_of(line, each, untouched);
  }
  return baseline.cases.size() - places.size();
}

InputError no_match(const BaselineOptions& options, const Summary& runs) {
  return InputError{
      fmt::format("--filter '{}' matches no case of {}", options.filter, runs.origin)};
}

}  // namespace

ExitStatus baseline_save_command(const BaselineOptions& options) {
  const std::string file = options.file.empty() ? kUsualFile : options.file;
  Summary runs = load_runs(options.runs, options.filter);
  const OutputFile output = Outputs(options.forces).claim("--baseline", file, baseline_kind());
  if (!options.filter.empty() && holds_baseline(file)) {
    throw InputError("with --filter, " + file +
                     " would lose its other cases; use `baseline update`");
  }
  if (runs.cases.empty()) throw no_match(options, runs);
  const bool has_failures = drop_failures(runs);
  if (runs.cases.empty()) return kFailure;
  warn_of_weak_times(runs);
  output.write(baseline_text(runs));
  say(fmt::format("saved {} in {}", counted(std::ssize(runs.cases), "case"), file));
  return has_failures ? kFailure : kFine;
}

ExitStatus baseline_update_command(BaselineOptions options) {
  const auto named = options.file.empty() ? std::ranges::find_if(options.runs, holds_baseline)
                                          : options.runs.end();
  if (named != options.runs.end()) {
    options.file = *named;
    options.runs.erase(named);
  }
  const std::string file = options.file.empty() ? kUsualFile : options.file;
  if (!holds_baseline(file)) throw InputError(file + " is no baseline; `baseline save` makes one");
  const OutputFile output(file);  // the one output that is an input too
  Summary baseline = read_baseline(read_text_file(file), file);
  Summary runs = load_runs(options.runs, options.filter);
  const Platform& ours = baseline.platform;
  if (ours.device != runs.platform.device || ours.has_other_threads_than(runs.platform)) {
    throw InputError(fmt::format("{} is for {}, but {} ran on {}; `baseline save` starts afresh",
                                 file, ours.text(), runs.origin, runs.platform.text()));
  }

  if (options.prunes && runs.was_cut_off) {
    throw InputError("--prune would drop the cases that " + runs.origin +
                     " lost when it was cut off");
  }
  const std::size_t pruned = options.prunes ? prune(baseline, runs, Filter(options.filter)) : 0;
  if (runs.cases.empty() && pruned == 0) throw no_match(options, runs);
  const bool has_failures = drop_failures(runs);
  if (!runs.cases.empty()) warn_of_weak_times(runs);
  const std::size_t added = accept(baseline, runs);
  output.write(baseline_text(baseline));
  say(fmt::format("{}: {} updated, {} added, {} removed, {} kept", file, runs.cases.size() - added,
                  added, pruned, baseline.cases.size() - runs.cases.size()));
  return has_failures ? kFailure : kFine;
}

}  // namespace layer_bench
