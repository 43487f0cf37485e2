#include "analysis/regressions/compare_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/regressions/causes.h"
#include "analysis/regressions/stored_noise.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

// One of each set of pairs that hold the same samples.
std::vector<CasePair> distinct_pairs(std::span<const CasePair> pairs) {
  const auto source = [](const CaseSummary* each) {
    return each->shared_with.empty() ? each->name : each->shared_with;
  };
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<CasePair> distinct;
  for (const CasePair& pair : pairs) {
    if (!pair.has_times() || pair.is_one_case()) continue;
    if (seen.emplace(source(pair.old_case), source(pair.new_case)).second) {
      distinct.push_back(pair);
    }
  }
  return distinct;
}

void add_doubts(const CasePair& pair, const StoredNoise& noise, const Estimate& estimate,
                ComparedCase& compared) {
  const double limit = std::log1p(compared.threshold);
  if (const std::optional<double> part = noise.machines_part(pair)) {
    compared.machine_ratio = std::exp(*part);
    const double as_measured = estimate.log_ratio + *part;
    if (!is_change(compared.verdict) && std::abs(as_measured) > limit &&
        *part / as_measured > 0.5) {
      compared.causes.push_back(fmt::format("a {} machine: {}", *part > 0 ? "slower" : "faster",
                                            change_text(std::exp(*part))));
    }
  }
  if (compared.verdict != Verdict::kInconclusive) return;
  if (pair.old_case->time.was_crowded || pair.new_case->time.was_crowded) {
    compared.causes.emplace_back("other work kept its threads waiting");
  } else if (std::max(estimate.doubt_below, estimate.doubt_above) > limit) {
    compared.causes.emplace_back("most cases moved alike, perhaps with the machine");
  } else if (std::abs(estimate.shared_shift) > limit / 2) {
    compared.causes.push_back(fmt::format("like layers moved by {}, perhaps with the machine",
                                          change_text(std::exp(estimate.shared_shift))));
  } else if (estimate.log_ratio > limit && estimate.quiet_log_ratio.value_or(limit) < limit) {
    compared.causes.emplace_back("its quiet time is within the threshold");
  }
}

std::vector<std::string> differences_of(const Summary& old_side, const Summary& new_side,
                                        std::span<const CasePair> distinct) {
  std::vector<std::string> lines = changed_fields({{"device", old_side.platform.text()}},
                                                  {{"device", new_side.platform.text()}});
  for (const CasePair& pair : distinct) {
    for (const char* diagnostic : {"versions", "environment"}) {
      for (std::string& line :
           changed_fields(value_of(pair.old_case->diagnostics, diagnostic).fields(),
                          value_of(pair.new_case->diagnostics, diagnostic).fields())) {
        if (std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
      }
    }
  }
  return lines;
}

// The machine's part in a typical case's change.
std::optional<double> typical_machine_ratio(const Comparison& comparison) {
  std::vector<double> ratios;
  for (const ComparedCase& each : comparison.cases) {
    if (each.machine_ratio) ratios.push_back(*each.machine_ratio);
  }
  return ratios.empty() ? std::nullopt : std::optional(median(ratios));
}

std::string note_on_machine(std::optional<double> ratio, bool is_gate) {
  if (!ratio) {
    return "Without undisturbed probes on both sides, a slower machine looks like slower code.";
  }
  return fmt::format(
      "By its probes, the machine alone changes a typical case by {}. `{}` leaves that part out.",
      change_text(*ratio), is_gate ? "change" : "speedup");
}

// A case that only one side has is as uncertain as a second measurement of it would be. If its
// threads had to wait, its time is only an upper bound.
TimeChange change_of(const CasePair& pair, const StoredNoise& noise, double error_rate,
                     double threshold, double machine_ratio) {
  const CaseSummary* before = pair.old_case == nullptr ? pair.new_case : pair.old_case;
  const CaseSummary* after = pair.new_case == nullptr ? pair.old_case : pair.new_case;
  if (before == nullptr || after == nullptr) return {};
  if (pair.is_one_case()) return {before->time.seconds, after->time.seconds, 1, 1, 1};
  Estimate estimate = noise.estimate({before, after});
  if (before == after) estimate.log_ratio = 0;
  if (pair.old_case == nullptr) estimate.log_ratio = -std::log(machine_ratio);
  if (before == after && before->time.was_crowded) estimate.doubt_above = 0;
  const Judgement found = before == after ? judge(estimate, error_rate, 0)
                                          : judge_stored(estimate, error_rate, threshold);
  return {before->time.seconds, after->time.seconds, found.ratio, found.low,
          found.high,           found.chance};
}

// Few enough cases are named; more would make the command unreadable.
std::string filter_for_undecided(const Comparison& comparison) {
  constexpr std::size_t kMostNames = 5;
  std::vector<std::string> patterns;
  for (const ComparedCase& each : comparison.cases) {
    if (each.verdict == Verdict::kInconclusive) patterns.push_back(Filter::only(each.name));
  }
  if (patterns.size() > kMostNames) return "";
  return " " + shell_command({"--filter", join(patterns, "|")});
}

// The same command on both sides means that the build or its libraries changed in between.
std::string old_command_of(const Summary& old_side, const Summary& new_side) {
  std::vector<std::string> words = old_side.command;
  if (words != new_side.command || &old_side == &new_side) return shell_command(words);
  const auto program = std::ranges::find_if(words, [](const std::string& word) {
    return word != "env" && word.find('=') == std::string::npos;
  });
  if (program != words.end()) *program = "PATH_TO_OLD_BUILD/layer_bench";
  return shell_command(words);
}

std::vector<std::string> commands_to_settle(const Summary& old_side, const Summary& new_side,
                                            const Comparison& comparison) {
  const Rules& rules = comparison.rules;
  if (old_side.command.empty() || new_side.command.empty()) {
    return {rules.command({"compare", "--old", "OLD_RUNS", "--new", "NEW_RUNS"}) +
            "  # folders of five runs each, made in turns"};
  }
  const std::string old_command = old_command_of(old_side, new_side);
  const std::string new_command = shell_command(new_side.command);
  std::vector<std::string> commands;
  if (comparison.is_gate()) {
    commands.push_back(rules.command({"ab", "--old", old_command, "--new", new_command}) +
                       filter_for_undecided(comparison));
  }
  const int processes = enough_processes(new_side.platform);
  if (std::ranges::any_of(comparison.cases,
                          [&](const ComparedCase& each) { return each.processes >= processes; })) {
    return commands;
  }
  const auto again = [&](const std::string& command, const char* file) {
    return fmt::format("{} --runs={} --benchmark_out={} && ", command, processes, file);
  };
  commands.push_back(&old_side == &new_side
                         ? again(old_command, "runs.json") + rules.command({"compare", "runs.json"})
                         : again(old_command, "old_runs.json") +
                               again(new_command, "new_runs.json") +
                               rules.command({"compare", "old_runs.json", "new_runs.json"}));
  return commands;
}

// Across devices or numbers of threads, the probes would hide the very difference in question.
bool should_machine_be_alike(const Summary& side, const Across& across) {
  const bool points_may_set_threads = side.platform.kind == "cpu" && side.platform.threads == 0;
  return !across.has("device") && !across.has("threads") &&
         !(across.has("point") && points_may_set_threads);
}

}  // namespace

int enough_processes(const Platform& platform) { return platform.kind == "cuda" ? 8 : 25; }

Comparison compare_runs(const Summary& old_side, const Summary& new_side, const Rules& rules) {
  const Pairing pairing = pair_up(old_side, new_side, rules.across);
  const std::vector<CasePair>& pairs = pairing.cases;
  const std::vector<CasePair> distinct = distinct_pairs(pairs);
  const bool uses_probes = should_machine_be_alike(old_side, rules.across);
  const Summary& noisier = old_side.platform.kind == "cpu" ? old_side : new_side;
  const StoredNoise noise(distinct, noisier.platform.kind, uses_probes);

  Comparison comparison{.rules = rules,
                        .old_origin = old_side.origin,
                        .new_origin = new_side.origin,
                        .differences = differences_of(old_side, new_side, distinct),
                        .part = part_among(old_side, new_side),
                        .notes = old_side.warnings,
                        .subject = subject_of(new_side.variants, new_side.platform)};
  const double error_rate = kErrorRate / std::max(1.0, static_cast<double>(distinct.size()));
  if (new_side.was_cut_off) comparison.rules.failing.insert(Verdict::kRemoved);
  for (const std::string& warning : new_side.warnings) {
    if (std::ranges::count(comparison.notes, warning) == 0) comparison.notes.push_back(warning);
  }
  for (const CasePair& pair : pairs) {
    if (!pair.has_times()) {
      comparison.add_without_times(pair);
      if (pair.new_case == nullptr && !new_side.part.empty()) {
        comparison.cases.back().causes = {"the new run " + new_side.part};
      }
      continue;
    }
    if (pair.is_one_case()) continue;
    const Estimate estimate = noise.estimate(pair);
    const Judgement judgement =
        judge_stored(estimate, error_rate, rules.thresholds.of(pair.name()));
    add_doubts(pair, noise, estimate, comparison.add(pair, judgement));
  }
  const std::optional<double> machine_ratio = typical_machine_ratio(comparison);
  if (uses_probes && !distinct.empty()) {
    comparison.notes.push_back(note_on_machine(machine_ratio, comparison.is_gate()));
  }
  comparison.networks = network_changes(pairing, rules.thresholds, [&](const CasePair& pair) {
    return change_of(pair, noise, error_rate, rules.thresholds.of(pair.name()),
                     machine_ratio.value_or(1));
  });
  comparison.finish();
  if (comparison.count(Verdict::kInconclusive) > 0) {
    comparison.to_settle = commands_to_settle(old_side, new_side, comparison);
  }
  return comparison;
}

}  // namespace layer_bench
