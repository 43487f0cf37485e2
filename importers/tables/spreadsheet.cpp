#include "importers/tables/spreadsheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Takes the quoted cell that `line` starts with. None if its quote is not closed.
std::optional<std::string> take_quoted(std::string_view& line) {
  for (std::size_t end = line.find('"', 1); end != std::string_view::npos;
       end = line.find('"', end + 2)) {
    if (line.substr(end).starts_with("\"\"")) continue;
    std::string cell = replace_all(line.substr(1, end - 1), "\"\"", "\"");
    line.remove_prefix(end + 1);
    return cell;
  }
  return std::nullopt;
}

// Whether the mark could part the thousands of this whole number: "1,234,567".
bool groups_thousands(std::string_view whole, char mark) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  if (whole.starts_with('0') || whole.starts_with(mark)) return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool wants_mark = (whole.size() - i) % 4 == 0;
    if (wants_mark ? whole[i] != mark : kDigits.find(whole[i]) == std::string_view::npos) {
      return false;
    }
  }
  return true;
}

std::optional<double> number_with(std::string_view cell, char decimal_mark) {
  if (cell.ends_with('%')) cell = trimmed(cell.substr(0, cell.size() - 1));
  const std::size_t end = std::min(cell.find(decimal_mark), cell.size());
  std::string whole(cell.substr(0, end));
  for (const char mark : {decimal_mark == '.' ? ',' : '.', ' ', '\''}) {
    if (whole.find(mark) == std::string::npos) continue;
    if (!groups_thousands(whole, mark)) return std::nullopt;
    std::erase(whole, mark);
  }
  return plain_number(whole.append(cell.substr(end)));
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char delimiter) {
  std::vector<std::string> cells;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const std::string quoted = line.starts_with('"') ? take_quoted(line).value_or("") : "";
    const std::size_t end = line.find(delimiter);
    cells.emplace_back(trimmed(quoted + std::string(line.substr(0, end))));
    if (end == std::string_view::npos) return cells;
    line.remove_prefix(end + 1);
  }
}

std::string as_plain_text(std::string_view line) {
  line = trimmed(line.substr(0, line.find_last_not_of("\t;,| ") + 1));
  std::string_view rest = line;
  const std::optional<std::string> quoted =
      line.starts_with('"') ? take_quoted(rest) : std::nullopt;
  return quoted && rest.empty() ? *quoted : std::string(line);
}

std::string as_name(const std::string& cell) {
  return cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0);
}

std::optional<double> plain_number(std::string_view text) {
  const std::string with_point = replace_all(text.substr(text.starts_with('+') ? 1 : 0), ",", ".");
  const std::optional<double> number = number_in<double>(with_point);
  constexpr double kLargest = 1e30;  // so that no sum or product of a table's numbers overflows
  return number && std::abs(*number) <= kLargest ? number : std::nullopt;
}

void NumberStyle::learn_from(std::string_view cell) {
  const bool may_have_point = number_with(cell, '.').has_value();
  const bool may_have_comma = number_with(cell, ',').has_value();
  if (may_have_point == may_have_comma) return;
  std::string& proof = may_have_point ? with_point_ : with_comma_;
  if (proof.empty()) proof = cell;
}

std::optional<double> NumberStyle::read(std::string_view cell) const {
  constexpr std::array kNoValue{"", "-", "--", "na", "n/a", "#n/a", "nan", "inf", "+inf", "null"};
  if (std::ranges::count(kNoValue, lower_case(std::string(cell))) != 0) return std::nullopt;
  if (const std::optional<double> number = number_with(cell, decimal_mark(cell))) return number;
  throw InputError(fmt::format("'{}' is not a number", cell));
}

char NumberStyle::decimal_mark(std::string_view cell) const {
  if (!with_point_.empty() && !with_comma_.empty() &&
      (cell == with_point_ || cell == with_comma_)) {
    throw InputError(fmt::format("the table has both decimal points ({}) and decimal commas ({})",
                                 with_point_, with_comma_));
  }
  if (!with_point_.empty() || !with_comma_.empty()) {
    return with_comma_.empty() || !number_with(cell, ',') ? '.' : ',';
  }
  // Semicolons go with decimal commas, and the other separators with points.
  const char usual = delimiter_ == ';' ? ',' : '.';
  const char other = usual == '.' ? ',' : '.';
  if (cell.find(other) == std::string_view::npos || !number_with(cell, usual)) return usual;
  throw InputError(
      fmt::format("nothing tells whether the '{}' of '{}' marks decimals or thousands; "
                  "save the table with commas between cells, and decimal points",
                  other, cell));
}

}  // namespace layer_bench
