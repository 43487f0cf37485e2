#include "importers/tables/spreadsheet.h"

#include <fmt/format.h>

#include "support/csv.h"
#include "support/errors.h"
#include "support/text.h"
#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

std::optional<double> read_among(const std::string& cell, const Strings& others, char delimiter) {
  NumberStyle style(delimiter);
  style.learn_from(cell);
  for (const std::string& other : others) style.learn_from(other);
  return style.read(cell);
}

TEST(Spreadsheet, ReadsBackAnyLineThatWeWrite) {
  Dice dice(1);
  for (int trial = 0; trial < 500; ++trial) {
    Strings cells(dice.between(1, 5));
    for (std::string& cell : cells) {
      for (auto i = dice.between(0, 6); i > 0; --i) {
        cell += std::string("a,;\"<|")[dice.between(0, 5)];
      }
    }
    const std::string line = csv_line({cells.begin(), cells.end()});
    EXPECT_EQ(split_cells(line.substr(0, line.size() - 1), ','), cells) << line;
  }
}

TEST(Spreadsheet, ReadsAnyNumberInEachCountrysStyle) {
  Dice dice(2);
  for (int trial = 0; trial < 500; ++trial) {
    const std::int64_t whole = dice.between(0, 999) << dice.between(0, 30);
    const std::int64_t thousandths = dice.between(0, 999);
    const double number = std::stod(fmt::format("{}.{:03}", whole, thousandths));
    for (const auto& [group, decimal] :
         {std::pair{",", "."}, {".", ","}, {" ", ","}, {"", ","}, {"'", "."}}) {
      const std::string cell = fmt::format(
          "{}{}{:03}", replace_all(fmt::to_string(fmt::group_digits(whole)), ",", group), decimal,
          thousandths);
      EXPECT_EQ(read_among(cell, {fmt::format("0{}5", decimal)}, '\t'), number) << cell;
    }
  }
}

TEST(Spreadsheet, TheOtherCellsSettleWhatOneMarkMeans) {
  EXPECT_EQ(read_among("1,234", {"2.5"}, '\t'), 1234);
  EXPECT_EQ(read_among("1,234", {"2,5"}, '\t'), 1.234);
  EXPECT_EQ(read_among("1.234", {"2,5"}, ';'), 1234);
  EXPECT_EQ(read_among("1.234", {"7"}, '\t'), 1.234);
  EXPECT_EQ(read_among("NaN", {}, '\t'), std::nullopt);
}

TEST(Spreadsheet, GuessesNothing) {
  EXPECT_THROW(read_among("1,234", {"7"}, '\t'), InputError);
  EXPECT_THROW(read_among("1.234", {"7"}, ';'), InputError);
  EXPECT_THROW(read_among("1,5", {"2.5"}, ';'), InputError);
  EXPECT_THROW(read_among("12 34", {}, '\t'), InputError);
  EXPECT_THROW(read_among("3 ms", {}, '\t'), InputError);
}

}  // namespace
}  // namespace layer_bench::testing
