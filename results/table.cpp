#include "results/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/csv.h"
#include "results/figures.h"
#include "results/json.h"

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

// A table as text, with the header as its first line.
struct Grid {
  std::vector<Line> lines;
  std::vector<bool> is_numeric;

  Grid(const Table& table, const Line& columns) : lines{columns}, is_numeric(columns.size()) {
    for (const Record& row : table.rows) add(pick_fields(row, columns));
    if (table.totals.empty()) return;
    List totals = pick_fields(table.totals, columns);
    totals.front() = "total";
    add(totals);
  }

  void add(const List& cells) {
    Line line;
    for (const Value& cell : cells) {
      const std::optional<double> number = cell.as_number();
      if (number) is_numeric[line.size()] = true;
      const bool is_time = number && lines.front()[line.size()].ends_with("_time");
      line.push_back(is_time ? time_text(*number) : readable(cell));
    }
    lines.push_back(line);
  }
};

void print_aligned(std::ostream& out, const Grid& grid) {
  std::vector<std::size_t> widths(grid.is_numeric.size());
  for (const Line& line : grid.lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  for (Line line : grid.lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i] = grid.is_numeric[i] ? fmt::format("{:>{}}", line[i], widths[i])
                                   : fmt::format("{:<{}}", line[i], widths[i]);
    }
    out << without_trailing_spaces(join(line, "  ")) << '\n';
  }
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
  if (!table.totals.empty()) others.emplace_back("totals", table.totals);
  for (const auto& [key, value] : others) out << ",\n  " << to_json(key) << ": " << to_json(value);
  out << "\n}\n";
}

}  // namespace

std::string escape_markdown(std::string text) {
  for (const char special : std::string_view("\\|<*`[")) {
    text = replace_all(text, std::string{special}, std::string{'\\', special});
  }
  return replace_all(text, "\n", " ");
}

void print_table(std::ostream& out, const Table& table, TableFormat format) {
  switch (format) {
    case TableFormat::kTable:
      print_aligned(out, Grid(table, table.columns_for_people.empty() ? table.columns
                                                                      : table.columns_for_people));
      break;
    case TableFormat::kMarkdown:
      print_markdown(out, Grid(table, table.columns));
      break;
    case TableFormat::kCsv:
      return print_csv(out, table);
    case TableFormat::kJson:
      return print_json(out, table);
  }
  if (!table.caption.empty()) out << '\n' << table.caption << '\n';
}

}  // namespace layer_bench
