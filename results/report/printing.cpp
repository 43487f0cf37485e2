#include "results/report/printing.h"

#include <algorithm>

#include "results/report/cells.h"
#include "results/report/flags.h"

namespace layer_bench {
namespace {

Table whole_table(const Report& report, const TableKind& kind) {
  Table table = kind.make(report);
  if (!table.rows.empty()) return table;
  std::vector<std::string> others;
  for (const TableKind& other : table_kinds()) {
    if (!other.make(report).rows.empty()) others.emplace_back(other.name);
  }
  throw InputError(join(field_names(report.origins), ", ") + ": nothing in it makes the table '" +
                   kind.name + "'; it has " + join(others, ", "));
}

bool has_several_variants(const Table& table) {
  const std::string first = field_text(table.rows.front(), "variant");
  return std::ranges::any_of(
      table.rows, [&](const Record& row) { return field_text(row, "variant") != first; });
}

Columns columns_for_people(const Table& table, TableFormat format, bool has_variants) {
  const bool is_brief = format == TableFormat::kTable && !table.columns_for_people.empty();
  Columns columns = is_brief ? table.columns_for_people : table.columns;
  for (const char* column : {"variant", "case", "command", "sources"}) std::erase(columns, column);
  for (const char* column : {"calls", "flags", "lacks", "left_out", "message", "point"}) {
    if (is_empty_column(table, column)) std::erase(columns, column);
  }
  return has_variants ? Columns{"variant"} + columns : columns;
}

void print_for_people(std::ostream& out, Table table, TableFormat format, bool keeps_columns) {
  std::vector<std::string> lines;
  if (!table.caption.empty()) lines.push_back(table.caption);
  if (format == TableFormat::kTable && !keeps_columns) {
    const Columns all = table.columns;
    fit_to_screen(table);
    Columns empty;
    std::ranges::copy_if(all, std::back_inserter(empty), [&](const std::string& column) {
      return std::ranges::count(table.columns, column) == 0;
    });
    if (!empty.empty()) lines.push_back("Empty here: " + on_one_line(join(empty, ", ")) + ".");
  }
  if (!columns_from(table, "modelled").empty()) lines.emplace_back("~ modelled, not measured.");
  if (!columns_from(table, "imported").empty()) {
    lines.emplace_back("Imported figures: as published, or worked out from those.");
  }
  table.caption = join(lines + flag_legend(table), "\n");
  if (format == TableFormat::kMarkdown) {
    table.caption = replace_all(table.caption, "\n", "\n\n");
  }
  table.columns_for_people.clear();
  print_table(out, table, format);
}

}  // namespace

std::vector<std::string> print_report_table(std::ostream& out, const Report& report,
                                            const TableKind& kind, const TableChoice& choice,
                                            TableFormat format) {
  Table table = whole_table(report, kind);
  const bool has_variants = has_several_variants(table);
  if (choice.filter) keep_matching_rows(table, choice.filter);
  if (table.rows.empty()) throw InputError("--filter matches no row of the table");
  if (!choice.sort.empty()) sort_rows(table, choice.sort);
  if (choice.sort.empty() && choice.top > 0) put_slowest_first(table);
  const std::size_t most_rows = choice.top > 0 ? choice.top : table.rows.size();

  const bool is_for_people = format == TableFormat::kTable || format == TableFormat::kMarkdown;
  const std::string part = report.part_text();
  table.heading = part;
  Columns notes = part.empty() ? report.notes : Columns{part} + report.notes;
  if (is_for_people && kind.make == modules_table && choice.columns.empty()) {
    const char* gap = "";
    for (Table& of_network : modules_side_by_side(table, report)) {
      keep_first_rows(of_network, most_rows);
      of_network.heading = std::exchange(table.heading, "");
      print_for_people(out << std::exchange(gap, "\n"), std::move(of_network), format, false);
    }
    return report.notes;
  }
  keep_first_rows(table, most_rows);
  if (!choice.columns.empty()) {
    keep_columns(table, choice.columns);
  } else if (is_for_people) {
    table.columns = columns_for_people(table, format, has_variants);
  }
  if (is_for_people) {
    print_for_people(out, std::move(table), format, !choice.columns.empty());
    return report.notes;
  }
  append(table.about, {{"columns", table.columns}, {"notes", notes}});
  print_table(out, table, format);
  if (format == TableFormat::kJson) return {};
  const Columns modelled = columns_from(table, "modelled");
  if (modelled.empty() || std::ranges::count(table.columns, "sources") != 0) return notes;
  return notes + Columns{"modelled, not measured: " + join(modelled, ", ")};
}

void fit_to_screen(Table& table) {
  constexpr std::size_t kLongestKernel = 60;
  constexpr std::size_t kLongestText = 100;
  std::erase_if(table.columns, [&](const auto& column) { return is_empty_column(table, column); });
  for (Record& row : table.rows) {
    for (auto& [column, cell] : row) {
      const auto* text = cell.as<std::string>();
      const bool is_kernel = column.starts_with("kernel") || column == "Name";
      if (text != nullptr) cell = shortened(*text, is_kernel ? kLongestKernel : kLongestText);
    }
  }
}

}  // namespace layer_bench
