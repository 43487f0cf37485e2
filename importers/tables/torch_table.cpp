#include <fmt/format.h>

#include <algorithm>

#include "importers/tables/published_table.h"
#include "importers/tables/spreadsheet.h"
#include "importers/tables/torch_columns.h"
#include "results/figures.h"
#include "support/text.h"

namespace layer_bench {
namespace {

using torch::Column;
using torch::Type;
using torch::Words;

struct TorchHeader {
  std::vector<Column> columns;
  char delimiter = 0;  // 0 as PyTorch prints it
  LinePrefix prefix;
  std::string unknown;  // the rest of the line, from a heading that is not known
};

// A column that is not known is kept as text.
std::optional<TorchHeader> delimited_header(const std::string& line, char delimiter) {
  TorchHeader header{.delimiter = delimiter};
  std::size_t known = 0;
  for (const std::string& cell : split_cells(line, delimiter)) {
    const std::vector<std::string_view> all = words_of(cell);
    Words words = all;
    const std::optional<Column> column = torch::take_column(words);
    const bool is_known = column && words.empty();
    header.columns.push_back(is_known ? *column : Column{.name = cell});
    known += is_known ? 1 : 0;
  }
  while (!header.columns.empty() && header.columns.back().name.empty()) header.columns.pop_back();
  if (known < 2 || std::ranges::count(header.columns, "Name", &Column::name) != 1) {
    return std::nullopt;
  }
  return header;
}

std::optional<TorchHeader> header_of(const std::string& line) {
  if (line.find("Name") == std::string::npos) return std::nullopt;
  for (const char delimiter : kDelimiters) {
    if (std::optional<TorchHeader> header = delimited_header(line, delimiter)) return header;
  }
  const std::string plain = as_plain_text(line);
  const std::size_t start = plain.find("Name");
  const std::vector<std::string_view> all = words_of(std::string_view(plain).substr(start));
  Words words = all;
  TorchHeader header{.prefix = LinePrefix(plain.substr(0, start))};
  while (const std::optional<Column> column = torch::take_column(words)) {
    header.columns.push_back(*column);
  }
  header.unknown = torch::text_of(words);
  const bool has_figures = std::ranges::any_of(header.columns, [](const Column& column) {
    return column.type == Type::kTime || column.type == Type::kPercent ||
           column.type == Type::kSize;
  });
  return has_figures ? std::optional(header) : std::nullopt;
}

void add_cell(const Column& column, const Value& cell, Record& row) {
  if (!cell.is_unknown() && !column.name.empty()) row.emplace_back(column.name, cell);
}

// Only the two spaces between the columns tell a name from its overload's.
void add_names(const std::string& names, const TorchHeader& header, Record& row) {
  const std::size_t gap =
      header.columns[1].type == Type::kName ? names.rfind("  ") : std::string::npos;
  row.emplace_back("Name", std::string(trimmed(names.substr(0, gap))));
  if (gap != std::string::npos) row.emplace_back(header.columns[1].name, names.substr(gap + 2));
}

// Names hold spaces, so a name ends wherever all that follows fits the other columns.
std::optional<Record> spaced_row(std::string_view line, const TorchHeader& header) {
  const std::vector<std::string_view> all = words_of(line);
  for (std::size_t in_name = 1; in_name < all.size(); ++in_name) {
    Words words = Words(all).subspan(in_name);
    Record figures;
    const bool fits = std::ranges::all_of(header.columns, [&](const Column& column) {
      if (column.type == Type::kName) return true;
      const std::optional<Value> cell = torch::take_cell(words, column);
      if (cell) add_cell(column, *cell, figures);
      return cell.has_value();
    });
    if (!fits || !words.empty()) continue;
    Record row;
    add_names(torch::text_of(Words(all).first(in_name)), header, row);
    append(row, figures);
    return row;
  }
  return std::nullopt;
}

// A bare number is in the column's own unit, as `report` writes it.
Value delimited_cell(const std::string& text, const Column& column, char delimiter) {
  const std::vector<std::string_view> all = words_of(text);
  Words words = all;
  const std::optional<Value> cell = torch::take_cell(words, column);
  if (column.type == Type::kName) return as_name(text);
  if (cell && words.empty()) return *cell;
  NumberStyle style(delimiter);
  style.learn_from(text);
  const std::optional<double> number = style.read(text);
  return number ? whole_if_exact(*number * column.scale) : Value();
}

// None for a line of one cell, such as a title.
std::optional<Record> delimited_row(std::string_view line, const TorchHeader& header) {
  std::vector<std::string> cells = split_cells(line, header.delimiter);
  if (std::ssize(cells) - std::ranges::count(cells, "") < 2) return std::nullopt;
  while (cells.size() > header.columns.size() && cells.back().empty()) cells.pop_back();
  if (cells.size() != header.columns.size()) {
    throw InputError(fmt::format("the row has {} cells, but its header has {}", cells.size(),
                                 header.columns.size()));
  }
  Record row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    add_cell(header.columns[i], delimited_cell(cells[i], header.columns[i], header.delimiter), row);
  }
  return row;
}

bool is_rule(std::string_view line) {
  return line.find("---") != std::string_view::npos &&
         line.find_first_not_of("-:|;,\"\t ") == std::string_view::npos;
}

// "Self CPU time total: 161.071ms"
bool take_total(std::string_view line, Record& totals) {
  constexpr std::string_view kMark = " time total:";
  const std::size_t mark = line.find(kMark);
  if (mark == std::string_view::npos) return false;
  const std::vector<std::string_view> all = words_of(line.substr(mark + kMark.size()));
  Words words = all;
  const std::optional<Value> time = torch::take_cell(words, {.type = Type::kTime});
  if (time) totals.emplace_back(line.substr(0, mark + kMark.size() - 1), *time);
  return true;
}

bool has_several_times(const std::string& line) {
  const auto is_time = [](const std::string_view& word) {
    Words words(&word, 1);
    return torch::take_cell(words, {.type = Type::kTime}).has_value();
  };
  return std::ranges::count_if(words_of(line), is_time) > 1;
}

// A kernel's row has the device's time and none of the host's.
void add_kind(Record& row) {
  const Value cells = row;
  const bool has_device_time = std::ranges::any_of(row, [](const auto& cell) {
    return cell.first.find("CPU") == std::string::npos &&
           cell.first.find("Mem") == std::string::npos &&
           (cell.first.starts_with("Self ") || cell.first.ends_with(" total")) &&
           cell.second.as_number() > 0;
  });
  const Value& host_time = cells[cells["CPU total"].is_unknown() ? "Self CPU" : "CPU total"];
  if (host_time.is_unknown() || !cells["kind"].is_unknown()) return;
  row.emplace_back("kind", host_time.as_number() == 0 && has_device_time ? "kernel" : "operator");
}

class TorchReader {
 public:
  TorchReader(SourceText& text, TorchHeader header)
      : text_(text),
        header_(std::move(header)),
        table_{.kind = PublishedTable::Kind::kOperators, .line_number = text.line_number()} {}

  PublishedTable read() {
    end_ = table_.line_number + 1;
    try {
      text_.advance();
      while (!text_.has_ended() && take_line()) text_.advance();
    } catch (const InputError& error) {
      throw text_.error(error.what());
    }
    text_.go_back_to(end_);  // since what came after may be the next table's title
    if (rules_ == 1 && header_.delimiter == 0 && table_.totals.empty()) {
      table_.notes.push_back(fmt::format(
          "The table on line {} has no closing rule, so it may be cut off.", table_.line_number));
    }
    for (Record& row : rows_) {
      add_kind(row);
      table_.rows.emplace_back(std::move(row));
    }
    for (const Column& column : header_.columns) {
      if (!column.name.empty()) table_.units.emplace_back(column.name, column.unit());
    }
    return table_;
  }

 private:
  // False if the line is past the table's end.
  bool take_line() {
    const std::string plain(header_.prefix.removed_from(as_plain_text(text_.line())));
    if (plain.empty() || plain == "...") return true;
    if (is_rule(plain)) {
      rules_ = rows_.empty() ? 1 : 2;
    } else if (!take_total(plain, table_.totals)) {
      if (rules_ == 2 || !table_.totals.empty() || is_any_header(text_.line())) return false;
      if (!take_row(plain)) return true;
    }
    end_ = text_.line_number() + 1;
    return true;
  }

  // False for other text, which a table that has lost its rules may have among its rows.
  bool take_row(const std::string& plain) {
    const bool is_spaced = header_.delimiter == 0;
    if (const auto row =
            is_spaced ? spaced_row(plain, header_) : delimited_row(text_.line(), header_)) {
      rows_.push_back(*row);
      return true;
    }
    if (header_.columns.back().type == Type::kSource && !rows_.empty()) {
      add_to_stack(plain);
      return true;
    }
    if (!is_spaced || (rules_ == 0 && !has_several_times(plain))) return false;
    throw InputError(fmt::format(
        "the row does not fit the header on line {}; was it cut short, or wrapped by a terminal?",
        table_.line_number));
  }

  // Each further frame of a row's stack has a line of its own.
  void add_to_stack(const std::string& frame) {
    if (rows_.back().empty()) return;
    auto& [column, stack] = rows_.back().back();
    if (column == header_.columns.back().name) stack = stack.text() + "\n" + frame;
  }

  SourceText& text_;
  TorchHeader header_;
  PublishedTable table_;
  std::vector<Record> rows_;
  std::size_t end_ = 0;  // the line after the last that is the table's
  int rules_ = 0;        // 1 after the one under the header, and 2 after the one under the rows
};

}  // namespace

bool is_torch_header(const std::string& line) { return header_of(line).has_value(); }

std::optional<PublishedTable> read_torch_table(SourceText& text) {
  const std::optional<TorchHeader> header = header_of(text.line());
  if (!header) return std::nullopt;
  if (!header->unknown.empty()) {
    throw text.error("no column of PyTorch's profiler starts like '" + header->unknown + "'");
  }
  return TorchReader(text, *header).read();
}

}  // namespace layer_bench
