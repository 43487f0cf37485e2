#include "analysis/regressions/history_series.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace layer_bench {

const HistoryRun& find_run(const std::vector<HistoryRun>& runs, const std::string& id_or_commit) {
  constexpr std::size_t kShortestPrefix = 4;
  for (const HistoryRun& run : runs) {
    if (std::to_string(run.id) == id_or_commit) return run;
  }
  const auto exact = std::ranges::find(runs, id_or_commit,
                                       [](const HistoryRun& run) { return run.labels.commit; });
  if (exact != runs.end()) return *exact;
  const HistoryRun* first = nullptr;
  for (const HistoryRun& run : runs) {
    const std::string& commit = run.labels.commit;
    if (id_or_commit.size() < kShortestPrefix || !commit.starts_with(id_or_commit)) continue;
    if (first == nullptr) first = &run;
    if (first->labels.commit != commit) {
      throw InputError(
          fmt::format("'{}' could be {} or {}", id_or_commit, first->labels.commit, commit));
    }
  }
  if (first != nullptr) return *first;
  throw InputError("no run has the id or commit '" + id_or_commit + "'; `history list` shows them");
}

std::vector<HistoryRun> choose_runs(const History& history, const RunChoice& choice) {
  std::vector<HistoryRun> runs = history.runs();
  if (!choice.since.empty()) {
    runs.erase(runs.begin(), runs.begin() + (&find_run(runs, choice.since) - runs.data()));
  }
  std::map<std::string, int> runs_left;  // by machine
  for (const HistoryRun& run : runs) ++runs_left[run.machine()];
  std::vector<HistoryRun> chosen;
  for (HistoryRun& run : runs) {
    const std::string machine = run.machine();
    const bool is_recent = choice.last == 0 || runs_left[machine]-- <= choice.last;
    if (is_recent && machine.find(choice.machine) != std::string::npos) {
      chosen.push_back(std::move(run));
    }
  }
  if (chosen.empty() && !runs.empty()) {
    throw InputError(fmt::format("--machine '{}' matches no run; the first is on {}",
                                 choice.machine, runs_left.begin()->first));
  }
  return chosen;
}

std::vector<Series> load_series(const History& history, const std::vector<HistoryRun>& runs,
                                const std::string& pattern, History::Subject subject) {
  const Filter filter(pattern, "the pattern");
  if (runs.empty()) throw InputError("the history holds no run");
  std::map<std::string, std::size_t> machines;
  std::vector<std::size_t> machine_of_run;
  std::vector<const HistoryRun*> by_id;
  for (const HistoryRun& run : runs) {
    machine_of_run.push_back(machines.try_emplace(run.machine(), machines.size()).first->second);
    by_id.push_back(&run);
  }
  std::ranges::sort(by_id, {}, &HistoryRun::id);

  const std::vector<HistoryCase> cases = history.cases(subject);
  std::vector<Series> all;
  for (const auto& [id, name] : cases) {
    if (!filter.selects(name)) continue;
    std::vector<HistoryPoint> points = history.points(subject, id, by_id);
    if (!std::ranges::is_sorted(points, {}, &HistoryPoint::run)) {
      std::ranges::sort(points, {}, &HistoryPoint::run);
    }
    std::map<std::size_t, std::vector<HistoryPoint>> by_machine;
    for (const HistoryPoint& point : points) {
      by_machine[machine_of_run[point.run - runs.data()]].push_back(point);
    }
    for (auto& [machine, of_machine] : by_machine) {
      all.push_back({subject, name, of_machine.front().run->machine(), std::move(of_machine)});
    }
  }
  if (all.empty() && subject == History::Subject::kCase) {
    throw InputError(fmt::format("'{}' matches no case of these runs{}", pattern,
                                 cases.empty() ? "" : "; names look like " + cases.front().name));
  }
  return all;
}

std::vector<Series> load_trends(const History& history, const std::vector<HistoryRun>& runs,
                                const std::string& pattern) {
  std::vector<Series> all = load_series(history, runs, pattern);
  std::ranges::move(load_series(history, runs, pattern, History::Subject::kNetwork),
                    std::back_inserter(all));
  return all;
}

}  // namespace layer_bench
