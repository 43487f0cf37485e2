#include "importers/networks/shape_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <regex>

#include "importers/file_kind.h"
#include "importers/networks/shape_columns.h"
#include "importers/source_text.h"
#include "importers/tables/spreadsheet.h"
#include "importers/unique_names.h"
#include "layers/ops/op_table.h"
#include "layers/spellings.h"
#include "layers/yaml/limits.h"

namespace layer_bench {
namespace {

using Cells = std::vector<std::string>;

struct ShapeHeader {
  ShapeColumns columns;
  char delimiter;
};

std::optional<ShapeHeader> header_in(const std::string& line) {
  for (const char delimiter : kDelimiters) {
    if (line.find(delimiter) == std::string::npos) continue;
    if (auto columns = ShapeColumns::of(split_cells(line, delimiter))) {
      return ShapeHeader{std::move(*columns), delimiter};
    }
  }
  return std::nullopt;
}

// A list that was typed with no quotes around it has been split at its commas.
Cells with_brackets_closed(const Cells& parts, const ShapeHeader& header) {
  const auto is_open = [](const std::string& cell) {
    return (cell.starts_with('[') &&
            std::ranges::count(cell, '[') > std::ranges::count(cell, ']')) ||
           (cell.starts_with('(') && cell.find(')') == std::string::npos);
  };
  const std::vector<std::string>& keys = header.columns.keys();
  Cells cells;
  for (const std::string& part : parts) {
    if (header.delimiter == ',' && !cells.empty() && cells.size() <= keys.size() &&
        !keys[cells.size() - 1].empty() && is_open(cells.back())) {
      cells.back() += ", " + part;
    } else {
      cells.push_back(part);
    }
  }
  return cells;
}

bool is_blank(const std::string& cell) {
  constexpr std::array kNothing{"",   "-",   "--",  "\u2013", "\u2014",
                                "na", "n/a", "nan", "none",   "null"};
  return std::ranges::count(kNothing, lower_case(cell)) != 0;
}

// An empty row, a comment, a title, a rule or a total. One word under `op`, straight after a layer,
// is no title: it is a layer with no attributes, whether we have that op or not.
bool is_no_layer(Cells cells, const ShapeColumns& columns, bool follows_a_layer) {
  constexpr std::array kTotals{"total", "totals", "subtotal", "grand total",
                               "sum",   "summe",  "gesamt"};
  std::string op;
  for (std::size_t i = 0; i < std::min(cells.size(), columns.keys().size()); ++i) {
    if (columns.keys()[i] == "op" || (op.empty() && columns.keys()[i] == "type")) op = cells[i];
  }
  std::erase_if(cells, [](const std::string& cell) {
    return is_blank(cell) || cell.find_first_not_of("-:=") == std::string::npos;
  });
  if (cells.empty() || cells.front().starts_with("# ")) return true;
  if (std::ranges::count(op_names(), respelled(op, op_names())) != 0) return false;
  const std::string first = lower_case(cells.front().substr(0, cells.front().find(':')));
  if (std::ranges::count(kTotals, first) != 0) return true;
  const bool may_be_an_op = follows_a_layer && !op.empty() && op.find(' ') == std::string::npos;
  return cells.size() == 1 && !plain_number(first) && !may_be_an_op;
}

bool is_like(const std::string& cell, const std::regex& pattern) {
  constexpr std::size_t kLongest = 200;  // std::regex recurses for each letter
  return cell.size() <= kLongest && std::regex_match(cell, pattern);
}

// A count has no decimals but zeros, so a mark before three other digits parts its thousands.
Value count_in(const std::string& cell, char delimiter) {
  static const std::regex grouped(R"([1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*)");
  static const std::regex zero_decimals(R"(\d+[.,]0+)");
  static const std::regex split_off(R"(0\d\d)");
  const bool is_grouped = is_like(cell, grouped);
  const bool has_zero_decimals = is_like(cell, zero_decimals);
  std::string digits = cell;
  if (is_grouped && has_zero_decimals &&
      (delimiter != ',' || cell.find(',') == std::string::npos)) {
    throw InputError(
        fmt::format("{} could be {} or a thousand times that; save the table with plain numbers",
                    cell, cell.substr(0, cell.find_first_of(".,"))));
  }
  if (delimiter == ',' && is_like(cell, split_off)) {
    throw InputError(cell +
                     " seems to be the end of a number with a comma in it; leave that comma out");
  }
  if (is_grouped) std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  const double number = plain_number(digits).value_or(0.5);
  const bool is_whole = number == std::trunc(number) && std::abs(number) < kLargestExact;
  return is_whole ? Value(static_cast<std::int64_t>(number)) : cell;
}

Value texts_under(const yaml::Node& node) {
  if (node.kind != yaml::Node::Kind::kList) return node.scalar();
  List items;
  for (const yaml::Node& item : node.items()) items.push_back(texts_under(item));
  return items;
}

// "[1, 3]", "(1, 3)", "1,3" and "1 3" are lists. The network's reader takes "1x3".
Value shape_in(std::string cell, const std::string& key, char delimiter) {
  static const std::regex spaced(R"(\d+( \d+)+)");
  static const std::regex with_point(R"(-?\d+\.\d+)");
  static const std::regex starred(R"(\d+( *\* *\d+)+)");
  if (is_like(cell, with_point)) cell = count_in(cell, delimiter).text();
  if (is_like(cell, starred)) std::ranges::replace(cell, '*', 'x');
  if (folded(key).starts_with("input") && number_in<std::int64_t>(cell)) return List{cell};
  if (is_like(cell, spaced)) cell = replace_all(cell, " ", ",");
  if (cell.find_first_of(",[") == std::string::npos) return cell;
  std::ranges::replace(cell, '(', '[');
  std::ranges::replace(cell, ')', ']');
  const Value list = texts_under(yaml::parse("[" + cell + "]", "the cell under " + key));
  const bool had_brackets = list.items().size() == 1 && list.items()[0].as<List>() != nullptr;
  return had_brackets ? list.items()[0] : list;
}

// Spreadsheets write flags in the language of their user.
Value other_value_in(const std::string& cell) {
  constexpr std::array kTrue{"true", "wahr", "vrai", "verdadero", "vero", "waar", "1.0"};
  constexpr std::array kFalse{"false", "falsch", "faux", "falso", "onwaar", "0.0"};
  const std::string word = lower_case(cell);
  if (std::ranges::count(kTrue, word) != 0) return 1;
  if (std::ranges::count(kFalse, word) != 0) return 0;
  const std::optional<double> number = plain_number(cell);
  return number ? Value(*number) : cell;
}

Value value_in(const std::string& cell, const std::string& key, const ShapeHeader& header) {
  if (header.columns.holds_text(key)) return as_literal(on_one_line(as_name(cell)));
  if (header.columns.holds_counts(key)) return count_in(cell, header.delimiter);
  if (header.columns.holds_shapes(key)) return shape_in(cell, key, header.delimiter);
  if (key.starts_with("scale") && header.delimiter == ',' && plain_number(cell) &&
      cell.find(',') != std::string::npos) {
    throw InputError(fmt::format(
        "the scale {0} could be one number or two; write [{0}], or a decimal point", cell));
  }
  return cell.starts_with('[') ? shape_in(cell, key, header.delimiter) : other_value_in(cell);
}

Record row_of(const Cells& cells, const ShapeHeader& header) {
  const ShapeColumns& columns = header.columns;
  Record row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (is_blank(cells[i])) continue;
    if (i >= columns.keys().size()) {
      throw InputError(
          "the row has more cells than the header; put quotes around a cell that holds a '" +
          std::string(1, header.delimiter) + "'");
    }
    const std::string& key = columns.keys()[i];
    constexpr std::size_t kLongestFlag = 5;
    if (i > 0 && !columns.has_title(i) &&
        (plain_number(cells[i]) || cells[i].size() <= kLongestFlag)) {
      throw InputError(fmt::format(
          "'{}' is in a column with no title; give it one, or # to have it ignored", cells[i]));
    }
    if (key.empty()) continue;
    row.emplace_back(key, value_in(cells[i], key, header));
  }
  return row;
}

// A quoted cell may hold line breaks.
std::string take_row(SourceText& lines, char delimiter) {
  std::string row = lines.line();
  const std::size_t first_line = lines.line_number();
  const auto has_odd_quotes = [](const std::string& text) {
    return std::ranges::count(text, '"') % 2 == 1;
  };
  const bool has_quoted_cell =
      row.starts_with('"') || row.find(std::string{delimiter, '"'}) != std::string::npos;
  for (bool is_open = has_quoted_cell && has_odd_quotes(row); lines.advance(), is_open;) {
    if (lines.has_ended()) throw lines.error_at(first_line, "a quote is not closed");
    row += " " + lines.line();
    is_open = !has_odd_quotes(lines.line());
  }
  return row;
}

}  // namespace

bool is_shape_table(const std::string& text) {
  constexpr std::size_t kEnoughBytes = 20'000;
  for (SourceText lines(text.substr(0, kEnoughBytes), ""); !lines.has_ended(); lines.advance()) {
    if (!lines.line().starts_with("# ") && header_in(lines.line())) return true;
  }
  return false;
}

// A further header starts another table.
ImportedNetwork read_shape_table(const std::string& text, const std::string& origin) {
  ImportedNetwork network{
      .name = usable_name(stem_of(origin)),
      .origin = origin,
      .comment = "The rows of " + std::filesystem::path(origin).filename().string() + "."};
  std::optional<ShapeHeader> header;
  UniqueNames unique;
  std::size_t line_after_layer = 0;
  for (SourceText lines(text, origin); !lines.has_ended();) {
    const std::size_t number = lines.line_number();
    const std::string line = take_row(lines, header ? header->delimiter : ',');
    try {
      if (line.starts_with("# ")) continue;
      if (std::optional<ShapeHeader> next = header_in(line)) {
        next->columns.check();
        header = std::move(next);
        continue;
      }
      if (!header) continue;
      const Cells cells = with_brackets_closed(split_cells(line, header->delimiter), *header);
      if (is_no_layer(cells, header->columns, number == line_after_layer)) continue;
      line_after_layer = lines.line_number();
      if (std::ssize(network.entries) == yaml::kMaxEntries) {
        throw InputError(fmt::format("the table has over {} rows", yaml::kMaxEntries));
      }
      Record layer = header->columns.layer_of(row_of(cells, *header));
      for (auto& [key, value] : layer) {
        if (key == "name") value = unique(replace_all(value.text(), "*", "x"));
      }
      network.entries.push_back({.keys = layer, .place = fmt::format("{}:{}", origin, number)});
    } catch (const InputError& error) {
      throw lines.error_at(number, error.what());
    }
  }
  if (network.entries.empty()) throw InputError(origin + ": the table has a header, but no rows");
  return network;
}

}  // namespace layer_bench
