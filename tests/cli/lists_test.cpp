#include "benchmarks/cases/lists.h"

#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Lists, SplitOutsideBrackets) {
  EXPECT_EQ(parse_values("--set k", {"3, [1,7]", "same,0.5,true"}),
            (List{3, Shape{1, 7}, "same", 0.5, true}));
}

TEST(Lists, RangesAddOrMultiply) {
  EXPECT_EQ(parse_values("--batch", {"1..3,4..20x2,3..8+2"}), (List{1, 2, 3, 4, 8, 16, 3, 5, 7}));
  EXPECT_EQ(parse_values("--batch", {"1..9223372036854775807x2"}).size(), 63U);
}

TEST(Lists, MistakesNameTheOption) {
  for (const char* list : {"", "1,,2", "1,", "4..1", "1..", "0..8x2", "1..8x1", "1..8+0", "1..8y",
                           "1..99999999", "[1,2"}) {
    EXPECT_TRUE(contains(input_error([&] { parse_values("--batch", {list}); }), "--batch")) << list;
  }
}

}  // namespace
}  // namespace layer_bench::testing
