#include "analysis/regressions/history_page.h"

#include "analysis/regressions/history_tables.h"
#include "support/statistics.h"

namespace layer_bench {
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
