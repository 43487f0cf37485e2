#include "analysis/regressions/history_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/regressions/causes.h"
#include "analysis/regressions/trend.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

struct Alert {
  Record row;
  bool fails = false;
  double seconds_lost = 0;
  const HistoryRun* earlier_run = nullptr;
};

Record place_of(const Series& series, const HistoryPoint& before, const HistoryPoint& after) {
  return {{"case", series.name},
          {"machine", series.machine},
          {"from_run", before.run->id},
          {"from_commit", before.run->labels.commit},
          {"run", after.run->id},
          {"commit", after.run->labels.commit},
          {"date", after.run->labels.date},
          {"subject", series.subject == History::Subject::kCase ? "case" : "network"}};
}

// The calls of each case in a network's total, by its name.
std::vector<std::string> changes_of_layers(const Record& before, const Record& after) {
  constexpr std::size_t kMostCauses = 3;
  std::map<std::string, std::pair<Value, Value>> calls;
  for (const auto& [name, count] : value_of(before, "layers").fields()) calls[name].first = count;
  for (const auto& [name, count] : value_of(after, "layers").fields()) calls[name].second = count;
  std::vector<std::string> causes;
  for (const auto& [name, counts] : calls) {
    const auto& [from, to] = counts;
    if (from == to || causes.size() == kMostCauses) continue;
    if (from.is_unknown() || to.is_unknown()) {
      causes.push_back((to.is_unknown() ? "removed: " : "added: ") + name);
    } else {
      causes.push_back(fmt::format("calls of {}: {} -> {}", name, from.text(), to.text()));
    }
  }
  return causes;
}

// Whether the change of a total may be only one of what it covers: a layer began or ceased to run,
// or the two were picked differently.
bool may_be_of_coverage(const Record& faster, const Record& slower) {
  const auto cases_of = [](const Record& total) {
    return field_names(value_of(total, "layers").fields());
  };
  const bool is_picked =
      value_of(faster, "is_picked") == true || value_of(slower, "is_picked") == true;
  const List& still_left_out = value_of(slower, "left_out").items();
  return (is_picked && cases_of(faster) != cases_of(slower)) ||
         std::ranges::any_of(value_of(faster, "left_out").items(), [&](const Value& name) {
           return std::ranges::count(still_left_out, name) == 0;
         });
}

std::optional<Alert> alert_of(const History& history, const Series& series, const Shift& shift,
                              const Thresholds& thresholds) {
  Judgement judgement = shift.judgement;
  const Record before = history.diagnostics(series.subject, shift.before->diagnostics);
  const Record after = history.diagnostics(series.subject, shift.after->diagnostics);
  std::vector<std::string> causes = changes_of_layers(before, after);
  // While its layers stay the same, a network is allowed what any of its cases is.
  const auto allows_it = [&](const auto& layer) {
    return thresholds.of(layer.first) > std::max(judgement.ratio - 1, thresholds.of(series.name));
  };
  if (causes.empty() && std::ranges::any_of(value_of(after, "layers").fields(), allows_it)) {
    return std::nullopt;
  }
  const bool is_slower = judgement.ratio > 1;
  const bool is_in_doubt =
      may_be_of_coverage(is_slower ? before : after, is_slower ? after : before);
  if (is_in_doubt) {
    judgement.verdict = Verdict::kInconclusive;
    causes.emplace_back("the totals may cover different layers");
  }
  std::ranges::move(causes_of(before, after, judgement.ratio), std::back_inserter(causes));
  Record row = place_of(series, *shift.before, *shift.after);
  append(row, {{"kind", shift.kind == Shift::Kind::kStep ? "step" : "creep"},
               {"old_time", shift.old_seconds},
               {"new_time", shift.new_seconds},
               {"ratio", judgement.ratio},
               {"ratio_low", judgement.low},
               {"ratio_high", judgement.high},
               {"change", change_text(judgement.ratio)},
               {"verdict", name_of(judgement.verdict)},
               {"stands", shift.stands},
               {"cause", join(causes, "; ")}});
  return Alert{.row = row,
               .fails = judgement.verdict == Verdict::kRegressed && shift.stands,
               .seconds_lost = shift.old_seconds * (judgement.ratio - 1),
               .earlier_run = shift.before->run};
}

// If the case once ran, and does not in its latest run.
std::optional<Alert> breakage_of(const History& history, const Series& series) {
  const std::vector<HistoryPoint>& points = series.points;
  const auto last_good =
      std::ranges::find(points.rbegin(), points.rend(), Outcome::kMeasured, &HistoryPoint::outcome);
  if (last_good == points.rbegin() || last_good == points.rend()) return std::nullopt;
  const HistoryPoint& first_bad = *last_good.base();
  Record row = place_of(series, *last_good, first_bad);
  append(row, {{"kind", "step"},
               {"old_time", last_good->seconds},
               {"verdict", name_of(Verdict::kFailed)},
               {"stands", true},
               {"cause", (first_bad.outcome == Outcome::kSkipped ? "became unsupported: " : "") +
                             field_text(history.diagnostics(series.subject, first_bad.diagnostics),
                                        "message")}});
  return Alert{
      .row = row, .fails = true, .seconds_lost = last_good->seconds, .earlier_run = last_good->run};
}

// A case that was renamed, or a machine that was retired, must not fail the check for ever.
void excuse_if_retired(const Series& series, double latest_day, Alert& alert) {
  constexpr double kDays = 30;
  const HistoryRun& last = *series.points.back().run;
  if (latest_day - last.day <= kDays) return;
  alert.fails = false;
  for (auto& [name, value] : alert.row) {
    if (name == "stands") value = false;
    if (name == "cause") {
      value = "not run since " + last.labels.date + (value == "" ? "" : "; " + value.text());
    }
  }
}

std::vector<std::string> notes_of(std::span<const Series> all, std::size_t too_short,
                                  const Thresholds& thresholds) {
  std::vector<std::string> names;
  for (const Series& series : all) names.push_back(series.name);
  std::vector<std::string> notes = thresholds.unused(names);
  if (too_short > 0) {
    notes.push_back(fmt::format("{} of the cases had under {} usable runs, too few for a trend.",
                                too_short, kFewestRunsInTrend));
  }
  const auto crowded = std::ranges::count_if(
      all, [](const Series& series) { return series.points.back().was_crowded; });
  if (crowded > 0) {
    notes.push_back(fmt::format("Other work disturbed the latest run of {}, which is left out.",
                                counted(crowded, "case")));
  }
  return notes;
}

// Whether the latest run of a machine has some of a network's cases, and yet no totals.
bool ends_in_a_part(const History& history, std::span<const Series> all) {
  std::map<std::string, const HistoryRun*> latest;  // by machine; the runs are stored in order
  for (const Series& series : all) {
    latest[series.machine] = std::max(latest[series.machine], series.points.back().run);
  }
  std::set<std::pair<std::string, std::string>> cases;  // of those runs, each with its machine
  for (const Series& series : all) {
    if (!latest.contains(series.machine) || series.points.back().run != latest[series.machine]) {
      continue;
    }
    if (series.subject == History::Subject::kNetwork) latest.erase(series.machine);
    cases.emplace(series.machine, series.name);
  }
  return std::ranges::any_of(all, [&](const Series& series) {
    if (series.subject == History::Subject::kCase || !latest.contains(series.machine)) return false;
    const Record total = history.diagnostics(series.subject, series.points.back().diagnostics);
    return std::ranges::any_of(value_of(total, "layers").fields(), [&](const auto& layer) {
      return cases.contains({series.machine, layer.first});
    });
  });
}

// What the evidence leaves open, and how the user can settle that.
struct Doubt {
  std::string why;  // empty if the evidence is enough to pass
  std::string remedy;
};

// `check` judges the case against the run from before, and its many processes make a run to add.
std::string commands_to_measure_again(const History& history, const HistoryRun& earlier) {
  std::vector<std::string> adding{"add", "now.json"};
  if (!earlier.labels.machine.empty()) adding.push_back("--machine=" + earlier.labels.machine);
  const auto on_history = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"layer_bench", "history", "--db", history.path()});
    return shell_command(words);
  };
  return fmt::format(
      "To settle it, measure again on that machine:\n  {}\n  layer_bench check before.json "
      "--benchmark_out=now.json\n  {}",
      on_history({"export", "--run", std::to_string(earlier.id), "-o", "before.json"}),
      on_history(adding));
}

bool is_open(const Alert& alert) {
  return value_of(alert.row, "verdict") == name_of(Verdict::kInconclusive) &&
         value_of(alert.row, "stands") == true;
}

Doubt doubt_of(const History& history, std::span<const Series> all, std::span<const Alert> alerts) {
  for (const Alert& alert : alerts) {
    const Value row = alert.row;
    if (is_open(alert) && row["ratio"].as_number() >= kDoubling) {
      return {row["case"].text() + " may take twice as long",
              commands_to_measure_again(history, *alert.earlier_run)};
    }
  }
  for (const Series& series : all) {
    const auto quiet = std::ranges::find(series.points.rbegin(), series.points.rend(), false,
                                         &HistoryPoint::was_crowded);
    if (quiet != series.points.rend() && quiet->seconds > 0 &&
        series.points.back().seconds >= kDoubling * quiet->seconds) {
      return {series.name + " took twice as long while other work disturbed it",
              commands_to_measure_again(history, *quiet->run)};
    }
  }
  if (!ends_in_a_part(history, all)) return {};
  return {"the latest run is a shard, or was cut off",
          "Add the whole run, which `merge` or --resume makes."};
}

GateResult gate_of(std::ptrdiff_t failing, const Doubt& doubt) {
  if (failing > 0) return GateResult::kFailed;
  return doubt.why.empty() ? GateResult::kPassed : GateResult::kUndecided;
}

std::string caption_of(std::vector<std::string> notes, std::size_t trends, std::ptrdiff_t failing,
                       const Doubt& doubt) {
  if (failing == 0 && !doubt.why.empty()) {
    notes.push_back("Undecided: " + doubt.why + ". " + doubt.remedy);
    return join(notes, "\n");
  }
  const std::string checked = counted(static_cast<std::int64_t>(trends), "trend");
  notes.push_back(failing == 0 ? fmt::format("Passed: no slowdown stands in {}.", checked)
                               : fmt::format("FAILED: {} of the alerts in {} still stand. --since "
                                             "RUN accepts those up to that run.",
                                             failing, checked));
  return join(notes, "\n");
}

}  // namespace

HistoryFindings check_history(const History& history, std::span<const Series> all,
                              const Thresholds& thresholds) {
  const auto cases = all.first(std::ranges::count(all, History::Subject::kCase, &Series::subject));
  std::vector<Trend> trends;
  std::map<std::string, std::vector<double>> variances;  // by machine
  std::size_t too_short = 0;
  double tests = 0;
  double latest_day = 0;
  for (const Series& series : all) {
    latest_day = std::max(latest_day, series.points.back().run->day);
    const Trend& trend = trends.emplace_back(series.points);
    const bool is_case = series.subject == History::Subject::kCase;
    if (trend.size() < kFewestRunsInTrend) {
      too_short += is_case ? 1 : 0;
      continue;
    }
    if (is_case) variances[series.machine].push_back(trend.variance());
    if (!series.points.back().is_shared) ++tests;
  }
  std::map<std::string, double> usual_variances;
  for (const auto& [machine, each] : variances) usual_variances[machine] = median(each);

  std::vector<Alert> alerts;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t first = alerts.size();
    for (const Shift& shift : trends[i].shifts({.usual_variance = usual_variances[all[i].machine],
                                                .error_rate = kErrorRate / std::max(1.0, tests),
                                                .threshold = thresholds.of(all[i].name)})) {
      if (auto alert = alert_of(history, all[i], shift, thresholds)) {
        alerts.push_back(std::move(*alert));
      }
    }
    if (auto breakage = breakage_of(history, all[i])) alerts.push_back(std::move(*breakage));
    for (Alert& alert : std::span(alerts).subspan(first)) {
      excuse_if_retired(all[i], latest_day, alert);
    }
  }
  std::ranges::stable_sort(alerts, std::greater(), [](const Alert& alert) {
    return std::tuple(alert.fails, value_of(alert.row, "subject") == "case", alert.seconds_lost);
  });

  const auto failing = std::ranges::count_if(alerts, &Alert::fails);
  std::vector<std::string> notes = notes_of(cases, too_short, thresholds);
  if (std::ranges::any_of(alerts, is_open)) {
    notes.emplace_back(
        "Further runs narrow an inconclusive step; `ab` with the builds from before and after it "
        "settles it at once.");
  }
  const Doubt doubt =
      too_short == cases.size()
          ? Doubt{"no trend could be judged",
                  "Until there are more runs, `check` can judge against a baseline."}
          : doubt_of(history, all, alerts);
  const GateResult gate = gate_of(failing, doubt);
  Table table{
      .columns = {"case", "machine", "kind", "from_run", "from_commit", "run", "commit", "date",
                  "old_time", "new_time", "ratio", "ratio_low", "ratio_high", "change", "verdict",
                  "stands", "cause", "subject"},
      .columns_for_people = {"case", "kind", "from_run", "run", "commit", "old_time", "new_time",
                             "change", "verdict", "stands", "cause"},
      .about = {{"gate", name_of(gate)}, {"trends", cases.size() - too_short}, {"notes", notes}},
      .caption = caption_of(notes, cases.size() - too_short, failing, doubt)};
  if (usual_variances.size() > 1) {
    table.columns_for_people.insert(table.columns_for_people.begin() + 1, "machine");
  }
  for (Alert& alert : alerts) table.rows.push_back(std::move(alert.row));
  return {.table = table, .gate = gate};
}

}  // namespace layer_bench
