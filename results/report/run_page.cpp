#include "results/report/run_page.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "results/report/cells.h"
#include "results/report/overview.h"
#include "results/report/table_choice.h"
#include "results/report/tables.h"
#include "results/summary.h"
#include "support/groups.h"

namespace layer_bench {
namespace {

// The settings that take more than one value.
Columns swept_settings(const Report& report) {
  Groups<std::set<std::string>> values;
  for (const Section& section : report.sections) {
    if (!section.adds_up()) continue;
    for (const auto& [key, value] : section.settings) values[key].insert(value.text());
  }
  Columns swept;
  for (const auto& [key, distinct] : values) {
    if (distinct.size() > 1) swept.push_back(key);
  }
  return swept;
}

// The columns of `cases` that a curve can show. Amounts add up over layers, and a rate is the mean
// weighted by what it is a rate of.
Record measures_of(const Table& cases, const Columns& swept) {
  constexpr std::array kNotMeasures{"share", "roofline_ridge", "measured_intensity"};
  Record measures;
  for (const auto& [column, unit_value] : cases.units) {
    const std::string unit = unit_value.text();
    if (unit == "flag" || std::ranges::count(kNotMeasures, column) != 0) continue;
    if (is_empty_column(cases, column)) continue;
    const bool is_rate = unit == "%" || unit == "W" || unit.find('/') != std::string::npos;
    const char* weight = unit == "flop/B" ? "bytes" : "time";
    measures.emplace_back(column, Record{{"unit", unit}, {"weight", is_rate ? weight : Value()}});
  }
  if (std::ranges::count(swept, "batch") != 0) {
    measures.emplace_back("throughput", Record{{"unit", "inputs/s"}});
  }
  return measures;
}

void check_axis(const std::string& option, const std::string& word, const Columns& choices) {
  if (word.empty() || std::ranges::count(choices, word) != 0) return;
  throw InputError(option + ": '" + word + "' is not on offer here; the choices are " +
                   join(choices, ", "));
}

Record sweep_of(const Report& report, const Table& cases, Axes axes) {
  const Columns swept = swept_settings(report);
  if (swept.empty() && !(axes.x + axes.y + axes.series).empty()) {
    throw InputError("--x, --y and --series pick a sweep's axes, but nothing is swept here");
  }
  const Record measures = measures_of(cases, swept);
  if (axes.y == "real_time") axes.y = "time";
  check_axis("--x", axes.x, swept);
  check_axis("--y", axes.y, field_names(measures));
  Columns others = swept + Columns{"op", "module", "layer"};
  std::erase(others, axes.x);
  check_axis("--series", axes.series, others);
  return {{"settings", swept},
          {"measures", measures},
          {"x", axes.x},
          {"y", axes.y},
          {"series", axes.series}};
}

List variants_of(const Report& report) {
  List variants;
  for (const Section& section : report.sections) {
    variants.emplace_back(Record{{"name", section.name},
                                 {"settings", section.settings},
                                 {"adds_up", section.adds_up()},
                                 {"is_imported", section.is_imported},
                                 {"is_gpu", section.is_gpu},
                                 {"peaks", *section.peaks}});
  }
  return variants;
}

}  // namespace

Page run_page(const Report& report, const Axes& axes) {
  std::vector<std::string> names;
  for (const auto& [file, origin] : report.origins) {
    names.push_back(std::filesystem::path(file).filename());
  }
  std::vector<std::string> subjects;
  for (const Run& run : *report.runs) {
    const std::string subject = subject_of(run.variants, platform_of(run));
    if (!subject.empty() && std::ranges::count(subjects, subject) == 0) subjects.push_back(subject);
  }
  Page page{.kind = "run",
            .title = subjects.empty() ? join(names, ", ") : join(subjects, "; "),
            .facts = names.size() > 1 ? report.origins
                                      : Record{{"Source", report.origins.front().second}},
            .notes = report.notes,
            .details = {{"variants", variants_of(report)},
                        {"commands", report.commands},
                        {"advice", advice_table(report).about}}};
  for (const TableKind& kind : table_kinds()) {
    const Table table = kind.make(report);
    page.add_table(kind.name, kind.title, table);
    if (kind.make == cases_table) page.details.emplace_back("sweep", sweep_of(report, table, axes));
  }
  page.add_table("summary", "Summary", overview_table(report));
  return page;
}

}  // namespace layer_bench
