#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Cells and numbers, as spreadsheets in any country save them.
namespace layer_bench {

// Tabs come first, since a pasted name may hold any of the others.
constexpr std::string_view kDelimiters = "\t;,|";

// Without their quotes and the spaces around them.
std::vector<std::string> split_cells(std::string_view line, char delimiter);

// A line that is no row, without the empty cells and the quotes that a spreadsheet gave it.
std::string as_plain_text(std::string_view line);

// Without the "'" that keeps a spreadsheet from running it as a formula.
std::string as_name(const std::string& cell);

// With a point or a comma before its decimals, and no other mark.
std::optional<double> plain_number(std::string_view text);

// Tells from all the numbers of a table whether "1,234" and "1.234" are large or small.
class NumberStyle {
 public:
  explicit NumberStyle(char delimiter) : delimiter_(delimiter) {}

  void learn_from(std::string_view cell);

  // None for a cell that says it has no value. Throws InputError if it is no number in this style.
  std::optional<double> read(std::string_view cell) const;

 private:
  char decimal_mark(std::string_view cell) const;

  char delimiter_;
  std::string with_point_;  // the first number that proves each
  std::string with_comma_;
};

}  // namespace layer_bench
