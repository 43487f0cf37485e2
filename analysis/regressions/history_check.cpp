#include "analysis/regressions/history_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/regressions/causes.h"
#include "analysis/regressions/trend.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

struct Alert {
  Record row;
  bool fails = false;
  double seconds_lost = 0;
};

Record place_of(const Series& series, const HistoryPoint& before, const HistoryPoint& after) {
  return {{"case", series.name},           {"machine", series.machine},
          {"from_run", before.run->id},    {"from_commit", before.run->labels.commit},
          {"run", after.run->id},          {"commit", after.run->labels.commit},
          {"date", after.run->labels.date}};
}

Alert alert_of(const History& history, const Series& series, const Shift& shift) {
  const Judgement& judgement = shift.judgement;
  const auto causes = causes_of(history.traits(shift.before->traits),
                                history.traits(shift.after->traits), judgement.ratio);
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
  return {.row = row,
          .fails = judgement.verdict == Verdict::kRegressed && shift.stands,
          .seconds_lost = shift.old_seconds * (judgement.ratio - 1)};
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
                             field_text(history.traits(first_bad.traits), "message")}});
  return Alert{.row = row, .fails = true, .seconds_lost = last_good->seconds};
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

std::string caption_of(std::vector<std::string> notes, std::size_t trends, std::ptrdiff_t failing) {
  if (trends == 0 && failing == 0) {
    return join(notes, "\n") + "\nUndecided: no trend could be judged.";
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
  std::vector<Trend> trends;
  std::map<std::string, std::vector<double>> variances;  // by machine
  std::size_t too_short = 0;
  double tests = 0;
  double latest_day = 0;
  for (const Series& series : all) {
    latest_day = std::max(latest_day, series.points.back().run->day);
    const Trend& trend = trends.emplace_back(series.points);
    if (trend.size() < kFewestRunsInTrend) {
      ++too_short;
      continue;
    }
    variances[series.machine].push_back(trend.variance());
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
      alerts.push_back(alert_of(history, all[i], shift));
    }
    if (auto breakage = breakage_of(history, all[i])) alerts.push_back(std::move(*breakage));
    for (Alert& alert : std::span(alerts).subspan(first)) {
      excuse_if_retired(all[i], latest_day, alert);
    }
  }
  std::ranges::stable_sort(alerts, std::greater(), [](const Alert& alert) {
    return std::pair(alert.fails, alert.seconds_lost);
  });

  const auto failing = std::ranges::count_if(alerts, &Alert::fails);
  const std::vector<std::string> notes = notes_of(all, too_short, thresholds);
  Table table{.columns = {"case", "machine", "kind", "from_run", "from_commit", "run", "commit",
                          "date", "old_time", "new_time", "ratio", "ratio_low", "ratio_high",
                          "change", "verdict", "stands", "cause"},
              .columns_for_people = {"case", "kind", "from_run", "run", "commit", "old_time",
                                     "new_time", "change", "verdict", "stands", "cause"},
              .about = {{"gate", failing > 0 ? "failed" : "passed"},
                        {"trends", all.size() - too_short},
                        {"notes", notes}},
              .caption = caption_of(notes, all.size() - too_short, failing)};
  if (usual_variances.size() > 1) {
    table.columns_for_people.insert(table.columns_for_people.begin() + 1, "machine");
  }
  for (Alert& alert : alerts) table.rows.push_back(std::move(alert.row));
  return {.table = table, .fails = failing > 0};
}

}  // namespace layer_bench
