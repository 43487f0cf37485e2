#include "results/report/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "results/report/cells.h"
#include "results/report/flags.h"
#include "results/report/printing.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

constexpr std::size_t kRowsOnScreen = 12;

// "conv 62%, batchnorm 20%, relu 18%"
std::string main_types_of(const Section& section) {
  constexpr std::size_t kMostTypes = 3;
  std::map<std::string, double> by_type;
  for (const ReportedLayer& layer : section.layers) {
    by_type[layer.type] += layer.total_seconds().value_or(0);
  }
  std::vector<std::pair<std::string, double>> types(by_type.begin(), by_type.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  std::vector<std::string> parts;
  for (const auto& [type, seconds] : types) {
    const Figure share = percent_of({seconds}, {section.total.seconds});
    if (parts.size() < kMostTypes && share.value >= 1) {
      parts.push_back(type + " " + share.as_percent());
    }
  }
  return join(parts, ", ");
}

Record overview_row(const Section& section) {
  const Figure total{section.timed_layers() > 0 ? std::optional(section.total.seconds)
                                                : std::nullopt};
  std::map<std::string, double> by_limiter;
  bool is_modelled = false;
  Figure floor{0};
  for (const ReportedLayer& layer : section.layers) {
    if (!layer.seconds) continue;
    if (!layer.limiter().empty()) by_limiter[layer.limiter()] += *layer.seconds * layer.calls();
    is_modelled |= layer.has_modelled_limiter();
    floor = floor + (Figure{layer.calls()} * layer.counter("roofline_floor_seconds"));
  }
  Cells cells(section);
  cells.text("layers", section.timed_layers()).coverage();
  cells.text("left_out", section.total.left_out).figure("time", total);
  for (const std::string limiter : {"compute", "memory", "latency"}) {
    // The published tables know no such limit.
    if (by_limiter.empty() || (section.is_imported && limiter == "latency")) continue;
    cells.figure(limiter + "_bound", percent_of({by_limiter[limiter], is_modelled}, total));
  }
  cells.figure("roofline_percent", percent_of(floor, total));
  List phases;
  for (const auto& [name, seconds, coverage] : section.total.phases) {
    phases.emplace_back(Record{{"name", name}, {"time", seconds}, {"coverage", coverage}});
  }
  if (!phases.empty()) cells.text("phases", phases);
  return cells.text("by_type", main_types_of(section)).row();
}

// The first `count` of each variant's rows, once the slowest are first.
void keep_slowest(Table& table, const Report& report, std::size_t count) {
  put_slowest_first(table);
  std::map<std::string, std::vector<Record>> by_variant;
  for (Record& row : table.rows) {
    std::vector<Record>& kept = by_variant[field_text(row, "variant")];
    if (kept.size() < count) kept.push_back(std::move(row));
  }
  table.rows.clear();
  for (const Section& section : report.sections) {
    std::ranges::move(by_variant[section.name], std::back_inserter(table.rows));
  }
}

Table slowest_layers(Table cases, const Report& report, std::size_t count) {
  std::erase_if(cases.rows, [](const Record& row) { return find_field(row, "time") == nullptr; });
  keep_slowest(cases, report, count);
  return cases;
}

Table slowest_operators(const Report& whole, std::size_t count) {
  Report report;
  std::ranges::copy_if(whole.sections, std::back_inserter(report.sections),
                       [](const auto& each) { return each.kind == Section::Kind::kOperators; });
  Table table = operators_table(report);
  std::erase_if(table.rows, [](const Record& row) { return field_text(row, "kind") == "kernel"; });
  keep_slowest(table, report, count);
  Columns wanted{"variant",   "Name",         "Self CPU %", "Self CPU",     "Self CUDA %",
                 "Self CUDA", "Self CPU Mem", "# of Calls", "Input Shapes", "flags"};
  std::erase_if(wanted,
                [&](const auto& column) { return std::ranges::count(table.columns, column) == 0; });
  keep_columns(table, wanted);
  table.caption = "";
  return table;
}

bool ran_alone(const Section& section) {
  return section.adds_up() && !section.is_imported && section.end_to_end == nullptr;
}

std::vector<std::string> remarks_on(const Report& report, const Table& cases,
                                    const Table& overview) {
  std::vector<std::string> remarks;
  if (!is_empty_column(overview, "memory_bound")) {
    remarks.emplace_back("The _bound columns are shares of the time.");
  }
  if (!is_empty_column(cases, "roofline_percent")) {
    remarks.emplace_back("roofline_percent is the least possible time over the measured one.");
  }
  if (!columns_from(cases, "modelled").empty()) remarks.emplace_back("~ modelled, not measured.");
  if (std::ranges::any_of(report.sections, ran_alone)) {
    remarks.emplace_back(
        "Layers ran alone, so their sum is not the network's time; `profile` measures that.");
  }
  std::vector<std::string> flagged = flag_legend(cases);
  std::erase_if(flagged, [](const std::string& line) { return line.starts_with("view "); });
  const bool is_imported = std::ranges::all_of(report.sections, &Section::is_imported);
  return remarks + (is_imported ? Columns() : flagged) + report.notes;
}

void print_part(std::ostream& out, Table table, std::size_t most_rows, TableFormat format) {
  if (table.rows.empty()) return;
  if (table.rows.size() > most_rows) {
    table.caption = fmt::format("And {} more, which --top N shows.", table.rows.size() - most_rows);
    keep_first_rows(table, most_rows);
  }
  table.columns_for_people.clear();
  std::erase(table.columns, "sources");
  fit_to_screen(table);
  print_table(out << '\n', table, format);
}

}  // namespace

Table overview_table(const Report& report) {
  Table table{
      .columns = {"variant", "layers", "left_out", "time", "compute_bound", "memory_bound",
                  "latency_bound", "roofline_percent", "by_type", "sources", "coverage", "lacks"},
      .units = {{"time", "s"}}};
  for (const char* column :
       {"compute_bound", "memory_bound", "latency_bound", "roofline_percent"}) {
    table.units.emplace_back(column, "%");
  }
  for (const Section& section : report.sections) {
    if (section.adds_up()) table.rows.push_back(overview_row(section));
  }
  if (!is_empty_column(table, "phases")) table.columns.emplace_back("phases");
  return table;
}

void print_overview(std::ostream& out, const Report& report, std::size_t top, TableFormat format) {
  const std::size_t of_each =
      top > 0 ? top : std::max<std::size_t>(1, kRowsOnScreen / report.sections.size());
  Table overview = overview_table(report);
  Table cases = cases_table_with(report, {"variant", "name", "op", "time", "calls", "share",
                                          "limiter", "roofline_percent", "kernel", "flags"});
  const std::vector<std::string> remarks = remarks_on(report, cases, overview);
  std::array slowest{slowest_layers(std::move(cases), report, of_each),
                     slowest_operators(report, of_each)};
  if (format == TableFormat::kJson || format == TableFormat::kCsv) {
    overview.about = {{"origins", report.origins},
                      {"slowest_layers", slowest[0].rows},
                      {"slowest_operators", slowest[1].rows},
                      {"end_to_end", whole_networks_table(report).rows},
                      {"notes", report.notes}};
    return print_table(out, overview, format);
  }
  const auto print_line = [&](const std::string& line) {
    if (format == TableFormat::kTable) return print_wrapped(out, on_one_line(line));
    out << "- " << escape_markdown(line) << '\n';
  };
  if (const std::string part = report.part_text(); !part.empty()) print_line(part);
  std::erase(overview.columns, "lacks");
  std::erase(overview.columns, "phases");
  if (report.part_text().empty()) std::erase(overview.columns, "coverage");
  for (const auto& [file, origin] : report.origins) print_line(file + ": " + origin.text());
  const std::size_t most_rows = top > 0 ? SIZE_MAX : kRowsOnScreen;
  print_part(out, std::move(overview), most_rows, format);
  print_part(out, whole_networks_table(report), most_rows, format);
  for (Table& table : slowest) {
    if (report.sections.size() == 1) std::erase(table.columns, "variant");
    print_part(out, std::move(table), most_rows, format);
  }
  if (!remarks.empty()) out << '\n';
  std::ranges::for_each(remarks, print_line);
}

}  // namespace layer_bench
