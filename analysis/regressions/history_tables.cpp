#include "analysis/regressions/history_tables.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/regressions/causes.h"
#include "support/csv.h"
#include "support/statistics.h"

namespace layer_bench {

Table runs_table(std::span<const HistoryRun> runs) {
  Table table{.columns = {"run", "date", "commit", "machine", "host", "versions", "cases"}};
  for (const HistoryRun& run : runs) {
    table.rows.push_back({{"run", run.id},
                          {"date", run.labels.date},
                          {"commit", run.labels.commit},
                          {"machine", run.machine()},
                          {"host", run.host},
                          {"versions", run.versions},
                          {"cases", run.cases}});
  }
  return table;
}

Table trends_table(std::span<const Series> all, TableFormat format) {
  constexpr std::size_t kBars = 40;
  Table table{.columns = {"case", "machine", "runs", "first_time", "best_time", "latest_time",
                          "change", "trend"},
              .caption = "Times as measured, the oldest first. `history check` judges them."};
  if (std::ranges::all_of(all,
                          [&](const Series& each) { return each.machine == all[0].machine; })) {
    table.columns_for_people = table.columns;
    std::erase(table.columns_for_people, "machine");
  }
  for (const Series& series : all) {
    std::vector<double> seconds;
    std::vector<std::int64_t> run_ids;
    for (const HistoryPoint& point : series.points) {
      if (point.outcome != Outcome::kMeasured) continue;
      seconds.push_back(point.seconds);
      run_ids.push_back(point.run->id);
    }
    Record& row = table.rows.emplace_back(
        Record{{"case", series.name}, {"machine", series.machine}, {"runs", seconds.size()}});
    if (seconds.empty()) continue;
    const Outcome latest = series.points.back().outcome;
    const bool still_runs = latest == Outcome::kMeasured;
    append(row, {{"first_time", seconds.front()},
                 {"best_time", std::ranges::min(seconds)},
                 {"latest_time", still_runs ? seconds.back() : Value()},
                 {"change",
                  still_runs ? change_text(seconds.back() / seconds.front()) : name_of(latest)},
                 {"trend", sparkline(seconds, kBars)}});
    if (format == TableFormat::kJson) append(row, {{"run_ids", run_ids}, {"times", seconds}});
  }
  return table;
}

void print_points(std::ostream& out, const History& history, std::span<const Series> all,
                  TableFormat format) {
  Table table{.columns = {"case", "run", "date", "commit", "machine", "versions", "outcome",
                          "real_time", "processes", "engine"}};
  // CSV needs no table, which for a million rows would take a gigabyte.
  const bool streams = format == TableFormat::kCsv;
  if (streams) out << csv_line({table.columns.begin(), table.columns.end()});
  std::map<std::int64_t, std::string> engines;  // by diagnostics
  for (const Series& series : all) {
    for (const HistoryPoint& point : series.points) {
      const auto [engine, is_new] = engines.try_emplace(point.diagnostics);
      if (is_new) {
        engine->second =
            field_text(history.diagnostics(series.subject, point.diagnostics), "engine");
      }
      const HistoryRun& run = *point.run;
      const List cells{series.name,
                       run.id,
                       run.labels.date,
                       run.labels.commit,
                       series.machine,
                       run.versions,
                       name_of(point.outcome),
                       point.outcome == Outcome::kMeasured ? point.seconds : Value(),
                       point.processes,
                       engine->second};
      if (streams) {
        out << csv_line(cells);
        continue;
      }
      Record& row = table.rows.emplace_back();
      for (std::size_t i = 0; i < cells.size(); ++i) row.emplace_back(table.columns[i], cells[i]);
    }
  }
  if (!streams) print_table(out, table, format);
}

std::string sparkline(std::span<const double> seconds, std::size_t width) {
  constexpr std::array kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr double kLeastRange = 0.2;  // so that a steady layer looks flat
  const std::size_t bars = std::min(width, seconds.size());
  std::vector<double> heights;
  for (std::size_t bar = 0; bar < bars; ++bar) {
    const std::size_t begin = bar * seconds.size() / bars;
    const auto share = seconds.subspan(begin, ((bar + 1) * seconds.size() / bars) - begin);
    heights.push_back(std::log(median({share.begin(), share.end()})));
  }
  const auto [lowest, highest] = std::ranges::minmax(heights);
  const double step = std::max(kLeastRange, highest - lowest) / (kBlocks.size() - 1);
  std::string line;
  for (const double height : heights) line += kBlocks.at(std::lround((height - lowest) / step));
  return line;
}

namespace {

// In the order of the table of trends.
List points_of(std::span<const Series> all) {
  constexpr int kDigits = 4;  // a page may hold a million
  List curves;
  for (const Series& series : all) {
    List runs;
    List times;
    for (const HistoryPoint& point : series.points) {
      if (point.outcome != Outcome::kMeasured) continue;
      runs.emplace_back(point.run->id);
      times.emplace_back(rounded(point.seconds, kDigits));
    }
    curves.emplace_back(Record{{"runs", runs}, {"times", times}});
  }
  return curves;
}

}  // namespace

Page history_page(const std::string& database, std::span<const HistoryRun> runs,
                  std::span<const Series> all, const HistoryFindings& findings) {
  Page page{.kind = "history",
            .title = database,
            .facts = {{"Runs", counted(std::ssize(runs), "run") + ", from " +
                                   runs.front().labels.date + " to " + runs.back().labels.date}},
            .details = {{"headline", findings.table.caption},
                        {"gate", field_text(findings.table.about, "gate")},
                        {"points", points_of(all)}}};
  Table found = findings.table;
  found.caption = "";
  page.add_table("findings", "Findings", found);
  page.add_table("trends", "Trends", trends_table(all, TableFormat::kTable));
  page.add_table("runs", "Runs", runs_table(runs));
  return page;
}

}  // namespace layer_bench
