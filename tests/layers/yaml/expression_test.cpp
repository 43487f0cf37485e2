#include "layers/yaml/expression.h"

#include <fmt/format.h>

#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

Value evaluated(const std::string& text) {
  const Record variables{{"n", 7}, {"i", 1}, {"x", Shape{1, 64, 56}}, {"word", "conv"}};
  return yaml::evaluate(text, [&](const std::string& name) {
    const Value* value = find_field(variables, name);
    return value == nullptr ? yaml::no_variables(name) : *value;
  });
}

TEST(Expression, ArithmeticOnWholeNumbersStaysWhole) {
  EXPECT_EQ(evaluated("$n / 2"), 3);
  EXPECT_EQ(evaluated("$n / 2.0"), 3.5);
  EXPECT_EQ(evaluated("2 + 3 * ($n - 1) % 5"), 5);
  EXPECT_EQ(evaluated("-$n - -1"), -6);
  EXPECT_EQ(evaluated("1e-3"), 0.001);
}

TEST(Expression, IndexesListsAndMakesRanges) {
  EXPECT_EQ(evaluated("$x.1 * 2"), 128);
  EXPECT_EQ(evaluated("$x.$i"), 64);
  EXPECT_EQ(evaluated("$n - 2..$n"), Value(Shape{5, 6, 7}));
}

TEST(Expression, OtherTextIsInterpolated) {
  EXPECT_EQ(evaluated("${word}_$n"), "conv_7");
  EXPECT_EQ(evaluated("same"), "same");
  EXPECT_EQ(evaluated("cost$$"), "cost$");
  EXPECT_EQ(evaluated("true"), true);
}

TEST(Expression, SaysWhatIsWrong) {
  const auto error = [](const std::string& text) { return input_error([&] { evaluated(text); }); };
  EXPECT_TRUE(contains(error("1 / ($n - 7)"), "division by zero"));
  EXPECT_TRUE(contains(error("$x.3"), "no element 3"));
  EXPECT_TRUE(contains(error("$word + 1"), "needs numbers"));
  EXPECT_TRUE(contains(error("4000000000 * 4000000000"), "overflows"));
  EXPECT_TRUE(contains(error(std::string(100, '(') + "1"), "too deeply"));
}

// A random expression as text, with its value.
std::pair<std::string, std::int64_t> random_expression(Dice& dice, int depth) {
  if (depth == 0) {
    const std::int64_t number = dice.between(1, 9);
    return {number == 7 ? "$n" : std::to_string(number), number};
  }
  const auto [a, a_value] = random_expression(dice, depth - 1);
  const auto [b, b_value] = random_expression(dice, depth - 1);
  const std::int64_t c = dice.between(1, 5);
  if (dice.between(0, 1) == 0) {
    return {fmt::format("({} + {} * {})", a, b, c), a_value + (b_value * c)};
  }
  return {fmt::format("({}-{}/{}-1)", a, b, c), a_value - (b_value / c) - 1};
}

TEST(Expression, RandomArithmeticAgreesWithTheCompilers) {
  Dice dice(6);
  for (int trial = 0; trial < 300; ++trial) {
    const auto [text, value] = random_expression(dice, trial % 5);
    EXPECT_EQ(evaluated(text), value) << text;
  }
}

TEST(Expression, TakesTheLesserAndTheGreater) {
  EXPECT_EQ(evaluated("2 * min($n, 3 + 1) - max($i, max(0, -5))"), 7);
  EXPECT_EQ(evaluated("min(conv)"), "min(conv)");
}

}  // namespace
}  // namespace layer_bench::testing
