#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "importers/tables/published_table.h"
#include "importers/tables/spreadsheet.h"
#include "results/figures.h"
#include "support/text.h"

namespace layer_bench {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array kColumns{"time (%)", "time (ms)", "GFLOPs", "params", "module"};

// As it is, if it is none of them.
std::string yolo_column_name(const std::string& cell) {
  const auto* found = std::ranges::find(kColumns, lower_case(cell), lower_case);
  return found == kColumns.end() ? cell : *found;
}

struct YoloHeader {
  static std::optional<YoloHeader> of(const std::string& line) {
    const std::string plain = as_plain_text(line);
    const std::size_t start = lower_case(plain).find("time (");
    if (start == std::string::npos) return std::nullopt;
    for (const char delimiter : kDelimiters) {
      YoloHeader header{.delimiter = delimiter, .names = names_in(split_cells(line, delimiter))};
      if (header.is_complete()) return header;
    }
    Cells cells;
    for (const std::string_view word : words_of(std::string_view(plain).substr(start))) {
      if (word.starts_with('(')) {
        cells.back().append(" ").append(word);
      } else {
        cells.emplace_back(word);
      }
    }
    const YoloHeader header{.prefix = LinePrefix(plain.substr(0, start)), .names = names_in(cells)};
    return header.is_complete() ? std::optional(header) : std::nullopt;
  }

  static Cells names_in(Cells cells) {
    std::ranges::transform(cells, cells.begin(), yolo_column_name);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
  }

  bool is_complete() const {
    return std::ranges::count(names, "time (ms)") == 1 && std::ranges::count(names, "module") == 1;
  }

  Cells cells_of(const std::string& line) const {
    if (delimiter != 0) return split_cells(line, delimiter);
    const std::string plain = as_plain_text(line);
    const std::vector<std::string_view> words = words_of(prefix.removed_from(plain));
    return {words.begin(), words.end()};
  }

  char delimiter = 0;  // 0 as YOLO prints it
  LinePrefix prefix;
  Cells names;
};

bool is_figure_column(const std::string& name) {
  return name != "module" && std::ranges::count(kColumns, name) != 0;
}

// "159.9 ms total", or "159.90 - - Total" in later versions.
std::optional<double> total_of(const Cells& cells) {
  const std::string line = lower_case(join(cells, " "));
  const std::vector<std::string_view> words = words_of(line);
  if (words.size() < 2 || words.back() != "total") return std::nullopt;
  return plain_number(words[0].substr(0, words[0].find("ms")));
}

Record row_of(const Cells& cells, const YoloHeader& header, const NumberStyle& style) {
  Record row;
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    const std::string& name = header.names[i];
    if (!is_figure_column(name)) {
      row.emplace_back(name, as_name(cells[i]));
    } else if (const auto number = style.read(cells[i])) {
      row.emplace_back(name, whole_if_exact(*number));
    }
  }
  return row;
}

// Each row is rounded to 0.01 ms, and the total to 0.1 ms.
void check_total(double total, PublishedTable& table) {
  double sum = 0;
  for (const Value& row : table.rows) sum += row["time (ms)"].as_number().value_or(0);
  if (std::abs(sum - total) <= 0.051 + (0.005 * static_cast<double>(table.rows.size()))) return;
  table.notes.push_back(
      fmt::format("The rows of the table on line {} add up to {:.2f} ms, but its total is {:g} ms.",
                  table.line_number, sum, total));
}

struct Body {
  std::vector<std::pair<std::size_t, Cells>> rows;  // with their line numbers
  std::optional<double> total;
};

// A log may have other lines between the rows, so only a total or another header ends them.
Body read_body(SourceText& text, const YoloHeader& header) {
  Body body;
  std::size_t end = text.line_number() + 1;
  bool follows_a_row = true;
  for (text.advance(); !text.has_ended() && !is_any_header(text.line()); text.advance()) {
    Cells cells = header.cells_of(text.line());
    body.total = total_of(cells);
    if (body.total) {
      end = text.line_number() + 1;
      break;
    }
    if (join(cells, "").find_first_not_of("-:") == std::string::npos) continue;
    while (cells.size() > header.names.size() && cells.back().empty()) cells.pop_back();
    const auto numbers = std::ranges::count_if(
        cells, [](const auto& cell) { return plain_number(cell).has_value(); });
    const bool fits = cells.size() == header.names.size();
    const bool starts_as_row =
        header.delimiter != 0 || plain_number(cells.front().substr(0, cells.front().find('%')));
    if (starts_as_row && numbers > 1 && !fits && follows_a_row) {
      throw text.error(fmt::format("the row has {}, but its header has {}",
                                   counted(std::ssize(cells), "cell"), header.names.size()));
    }
    follows_a_row = starts_as_row && numbers > 0 && fits;
    if (!follows_a_row) continue;
    body.rows.emplace_back(text.line_number(), cells);
    end = text.line_number() + 1;
  }
  text.go_back_to(end);  // since what came after may be the next table's title
  return body;
}

}  // namespace

bool is_yolo_header(const std::string& line) { return YoloHeader::of(line).has_value(); }

std::optional<PublishedTable> read_yolo_table(SourceText& text) {
  const std::optional<YoloHeader> header = YoloHeader::of(text.line());
  if (!header) return std::nullopt;
  PublishedTable table{.kind = PublishedTable::Kind::kModules, .line_number = text.line_number()};
  const auto [rows, total] = read_body(text, *header);
  NumberStyle style(header->delimiter);
  for (const auto& [line_number, cells] : rows) {
    for (const std::string& cell : cells) style.learn_from(cell);
  }
  for (const auto& [line_number, cells] : rows) {
    try {
      table.rows.emplace_back(row_of(cells, *header, style));
    } catch (const InputError& error) {
      throw text.error_at(line_number, error.what());
    }
  }
  if (total) check_total(*total, table);
  return table;
}

}  // namespace layer_bench
