#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "importers/tables/published_table.h"
#include "importers/tables/spreadsheet.h"
#include "importers/tables/xsp_columns.h"
#include "results/figures.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

using Cells = std::vector<std::string>;

// Other versions of XSP spell some columns otherwise.
std::string xsp_column_name(const std::string& cell) {
  std::string name = lower_case(cell);
  for (const auto& [from, to] :
       {std::pair{"_mean_duration", "_duration"}, {"_mem_size", "_mem_bytes"}, {"\u00b5s", "us"}}) {
    name = replace_all(name, from, to);
  }
  return xsp::find_column(name) == nullptr ? cell : name;
}

struct XspHeader {
  static std::optional<XspHeader> of(const std::string& line) {
    for (const char delimiter : kDelimiters) {
      XspHeader header{.delimiter = delimiter};
      std::ranges::transform(split_cells(line, delimiter), std::back_inserter(header.names),
                             xsp_column_name);
      while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
      if (header.has("layer_name") && header.names.size() > 1) return header;
    }
    return std::nullopt;
  }

  bool has(std::string_view name) const { return std::ranges::count(names, name) != 0; }
  bool operator==(const XspHeader&) const = default;

  char delimiter = '\t';
  Cells names;
};

void check_columns(const XspHeader& header, const SourceText& text) {
  for (const std::string& name : header.names) {
    if (!name.empty() && std::ranges::count(header.names, name) > 1) {
      throw text.error("two columns are named " + name);
    }
  }
  const std::string level = header.has("kernel_name") ? "kernel" : "layer";
  if (!header.has(level + "_duration (us)") && !header.has(level + "_durations (us)") &&
      !header.has(level + "_gpu_duration (us)")) {
    throw text.error("the table has no column '" + level + "_duration (us)'");
  }
}

bool is_whole_number(const std::string& cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == std::string::npos;
}

// Without the empty ones, and those of a rule.
Cells filled_cells(Cells cells) {
  std::erase_if(cells,
                [](const auto& cell) { return cell.find_first_not_of("-:") == std::string::npos; });
  return cells;
}

// And not text from the page, or a total that someone added.
bool is_row(const Cells& filled, const XspHeader& header) {
  if (filled.empty() || lower_case(filled.front()) == "total") return false;
  const bool has_a_number = std::ranges::any_of(filled, [](const std::string& cell) {
    return plain_number(cell.substr(0, cell.find_first_of(".,; "))).has_value();
  });
  return is_whole_number(filled.front()) || filled.size() == header.names.size() ||
         (has_a_number && filled.size() > 2);
}

void check_width(const Cells& cells, const XspHeader& header, const SourceText& text) {
  const std::size_t width = header.names.size();
  const bool has_more = std::ranges::any_of(cells | std::views::drop(width),
                                            [](const auto& cell) { return !cell.empty(); });
  if (cells.size() >= width && !has_more) return;
  throw text.error(fmt::format(
      "the row has {}, but its header has {}; {}", counted(std::ssize(cells), "cell"), width,
      has_more ? "a cell that holds the separator needs quotes"
               : "it is cut short, or a pasted page has lost the second of its two headers"));
}

// The last number of "Showing 1 to 10 of 83 entries".
std::optional<double> rows_claimed_by(const std::string& line) {
  const std::string plain = replace_all(as_plain_text(line), ",", "");
  const std::vector<std::string_view> words = words_of(plain);
  const bool is_claim = words.size() >= 7 && words[0] == "Showing" && words[6].starts_with("entr");
  return is_claim ? plain_number(words[5]) : std::nullopt;
}

Value flag_of(const std::string& cell) {
  const std::string word = lower_case(cell);
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  throw InputError("'" + cell + "' is neither true nor false");
}

Value samples_of(const std::string& cell) {
  List samples;
  for (const std::string& part : split_cells(cell, ';')) {
    const std::optional<double> sample = plain_number(part);
    if (!sample) throw InputError("the sample '" + part + "' is not a number");
    samples.push_back(whole_if_exact(*sample));
  }
  return samples;
}

Value value_of(const std::string& cell, const xsp::Column* column, const NumberStyle& style) {
  if (column == nullptr || column->type == xsp::Type::kText) return as_name(cell);
  if (column->type == xsp::Type::kFlag) return flag_of(cell);
  if (column->type == xsp::Type::kSamples) return samples_of(cell);
  const std::optional<double> number = style.read(cell);
  return number ? whole_if_exact(*number) : Value();
}

// Some versions give only the samples.
void add_mean_durations(Record& row) {
  for (const std::string level : {"layer", "kernel"}) {
    const Value* samples = find_field(row, level + "_durations (us)");
    if (samples == nullptr || find_field(row, level + "_duration (us)") != nullptr) continue;
    std::vector<double> times;
    for (const Value& sample : samples->items()) times.push_back(sample.as_number().value_or(0));
    row.emplace_back(level + "_duration (us)", trimmed_mean(times));
  }
}

Record row_of(const Cells& cells, const XspHeader& header, const NumberStyle& style) {
  Record row;
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    const std::string& name = header.names[i];
    if (name.empty() || cells[i].empty()) continue;
    try {
      const Value value = value_of(cells[i], xsp::find_column(name), style);
      if (!value.is_unknown()) row.emplace_back(name, value);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  }
  if (find_field(row, "layer_name") == nullptr) throw InputError("the row has no layer_name");
  add_mean_durations(row);
  return row;
}

class XspReader {
 public:
  XspReader(SourceText& text, XspHeader header)
      : text_(text), header_(std::move(header)), table_{.line_number = text.line_number()} {}

  PublishedTable read() {
    check_columns(header_, text_);
    text_.advance();
    while (!text_.has_ended() && take_line()) text_.advance();
    NumberStyle style(header_.delimiter);
    for (std::size_t i = 0; i < header_.names.size(); ++i) {
      const xsp::Column* column = xsp::find_column(header_.names[i]);
      if (column == nullptr || column->type == xsp::Type::kText ||
          column->type == xsp::Type::kSamples) {
        continue;
      }
      for (const auto& [line_number, cells] : rows_) style.learn_from(cells[i]);
    }
    for (const auto& [line_number, cells] : rows_) {
      try {
        table_.rows.emplace_back(row_of(cells, header_, style));
      } catch (const InputError& error) {
        throw text_.error_at(line_number, error.what());
      }
    }
    for (const std::string& name : header_.names) table_.units.emplace_back(name, "");
    return table_;
  }

 private:
  // False if the line is past the table's end.
  bool take_line() {
    if (const std::optional<XspHeader> another = XspHeader::of(text_.line())) {
      if (!rows_.empty()) return false;
      // A page has two, and the first lists hidden columns too.
      check_columns(header_ = *another, text_);
      return true;
    }
    if (const std::optional<double> claimed = rows_claimed_by(text_.line())) {
      table_.rows_claimed = claimed;
      return rows_.empty();
    }
    if (is_any_header(text_.line())) return false;
    const Cells cells = split_cells(text_.line(), header_.delimiter);
    if (const Cells filled = filled_cells(cells); !is_row(filled, header_)) {
      if (filled.size() > 1) {
        table_.notes.push_back(
            fmt::format("Line {} has cells, but is not read as a row.", text_.line_number()));
      }
      return true;
    }
    check_width(cells, header_, text_);
    rows_.emplace_back(text_.line_number(), cells);
    return true;
  }

  SourceText& text_;
  XspHeader header_;
  PublishedTable table_;
  std::vector<std::pair<std::size_t, Cells>> rows_;  // with their line numbers
};

}  // namespace

bool is_xsp_header(const std::string& line) { return XspHeader::of(line).has_value(); }

std::optional<PublishedTable> read_xsp_table(SourceText& text) {
  if (const std::optional<XspHeader> header = XspHeader::of(text.line())) {
    return XspReader(text, *header).read();
  }
  const std::vector<std::string_view> words = words_of(text.line());
  if (std::ranges::count(words, "layer_name") != 0 &&
      std::ranges::count(words, "layer_type") != 0) {
    throw text.error(
        "the tabs between the columns have become spaces, which names hold too; "
        "paste the table into an editor that keeps tabs, or download it as CSV");
  }
  return std::nullopt;
}

}  // namespace layer_bench
