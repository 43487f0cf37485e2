#include "results/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "results/aligned_table.h"
#include "results/figures.h"
#include "support/csv.h"
#include "support/json.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

using Line = std::vector<std::string>;

std::string readable(const Value& value) {
  if (const auto* number = value.as<std::int64_t>()) {
    return fmt::to_string(fmt::group_digits(*number));
  }
  if (const auto* real = value.as<double>()) return fmt::format("{:.2f}", *real);
  Line parts;
  if (const auto* record = value.as<Record>()) {
    for (const auto& [name, field] : *record) parts.push_back(name + "=" + field.text());
  } else if (const auto* list = value.as<List>()) {
    for (const Value& item : *list) {
      const bool is_shape = item.as<List>() != nullptr;
      const std::string text = item.text();
      parts.push_back(is_shape ? replace_all(text.substr(1, text.size() - 2), ",", "x") : text);
    }
  } else {
    return value.text();
  }
  return join(parts, " ");
}

std::string cell_text(const Value& cell, const std::string& column, const Table& table) {
  const std::optional<double> number = cell.as_number();
  if (!number) return readable(cell);
  const std::string unit = field_text(table.units, column);
  if (unit == "s" || column.ends_with("_time")) return time_text(*number);
  if (unit == "us") return microseconds_text(*number);
  return unit == "%" ? fmt::format("{:.2f}%", *number) : readable(cell);
}

// A table as text, with the header as its first line.
struct Grid {
  std::vector<Line> lines;
  std::vector<bool> is_numeric;

  Grid(const Table& table, const Line& columns) : lines{columns} {
    std::vector<const Record*> rows;
    for (const Record& row : table.rows) rows.push_back(&row);
    if (!table.totals.empty()) rows.push_back(&table.totals);
    lines.resize(1 + rows.size());
    for (const std::string& column : columns) add_column(column, rows, table);
    if (!table.totals.empty() && lines.back().front().empty()) lines.back().front() = "total";
  }

  void add_column(const std::string& column, const std::vector<const Record*>& rows,
                  const Table& table) {
    List cells;
    for (const Record* row : rows) cells.push_back(value_of(*row, column));
    is_numeric.push_back(
        std::ranges::any_of(cells, [](const Value& cell) { return cell.as_number().has_value(); }));
    const bool has_fractions =
        std::ranges::any_of(cells, [](const Value& cell) { return cell.as<double>() != nullptr; });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (has_fractions && cells[i].as_number()) cells[i] = cells[i].as_number();
      const bool is_modelled = value_of(*rows[i], "sources")[column] == "modelled";
      lines[i + 1].push_back((is_modelled ? "~" : "") +
                             on_one_line(cell_text(cells[i], column, table)));
    }
  }
};

std::vector<TextColumn> text_columns(const Grid& grid, const Line& asked_for) {
  std::vector<TextColumn> columns;
  for (std::size_t i = 0; i < grid.is_numeric.size(); ++i) {
    TextColumn& column = columns.emplace_back(grid.lines.front()[i], Line(), grid.is_numeric[i]);
    column.is_asked_for = std::ranges::count(asked_for, column.name) != 0;
    for (const Line& line : std::span(grid.lines).subspan(1)) column.cells.push_back(line[i]);
  }
  return columns;
}

void print_for_terminal(std::ostream& out, const Table& table) {
  if (!table.heading.empty()) print_wrapped(out, on_one_line(table.heading) + "\n");
  const Line& columns = table.columns_for_people.empty() ? table.columns : table.columns_for_people;
  Line notes{print_aligned(out, text_columns(Grid(table, columns), table.columns_asked_for)),
             table.caption};
  std::erase(notes, "");
  if (!notes.empty()) print_wrapped(out << '\n', join(notes, "\n"));
}

void print_markdown(std::ostream& out, Grid grid) {
  for (Line& line : grid.lines) std::ranges::transform(line, line.begin(), escape_markdown);
  Line rule;
  for (const bool is_numeric : grid.is_numeric) rule.emplace_back(is_numeric ? "--:" : "---");
  grid.lines.insert(grid.lines.begin() + 1, rule);
  for (const Line& line : grid.lines) out << "| " << join(line, " | ") << " |\n";
}

void print_csv(std::ostream& out, const Table& table) {
  out << csv_line({table.columns.begin(), table.columns.end()});
  for (const Record& row : table.rows) out << csv_line(pick_fields(row, table.columns));
}

void print_json(std::ostream& out, const Table& table) {
  Line rows;
  for (const Record& row : table.rows) rows.push_back("\n    " + to_json(row));
  out << "{\n  \"rows\": [" << join(rows, ",") << "\n  ]";
  Record others = table.about;
  if (!table.units.empty()) others.emplace_back("units", table.units);
  if (!table.totals.empty()) others.emplace_back("totals", table.totals);
  for (const auto& [key, value] : others) out << ",\n  " << to_json(key) << ": " << to_json(value);
  out << "\n}\n";
}

}  // namespace

void Table::add(Record row) {
  if (!rows.empty() && !row.empty() && !rows.back().empty() && row.back() == rows.back().back()) {
    row.back() = rows.back().back();
  }
  rows.push_back(std::move(row));
}

std::string escape_markdown(const std::string& text) {
  const std::string line = on_one_line(text);
  const auto is_in_word = [&](std::size_t i) {
    return i < line.size() && std::isalnum(static_cast<unsigned char>(line[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    // These are markup only in pairs.
    const bool may_pair = letter == '~' || letter == '$' ||
                          (letter == '_' && !(is_in_word(i - 1) && is_in_word(i + 1)));
    if (std::string_view("\\|<*`[&").find(letter) != std::string_view::npos ||
        (may_pair && line.find(letter) != line.rfind(letter))) {
      escaped += '\\';
    }
    escaped += letter;
  }
  return escaped;
}

void print_table(std::ostream& out, const Table& table, TableFormat format) {
  switch (format) {
    case TableFormat::kTable:
      return print_for_terminal(out, table);
    case TableFormat::kMarkdown:
      if (!table.heading.empty()) out << escape_markdown(table.heading) << "\n\n";
      print_markdown(out, Grid(table, table.columns));
      if (!table.caption.empty()) out << '\n' << table.caption << '\n';
      return;
    case TableFormat::kCsv:
      return print_csv(out, table);
    case TableFormat::kJson:
      return print_json(out, table);
  }
}

}  // namespace layer_bench
