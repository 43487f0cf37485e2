#include "results/speedups.h"

#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

TEST(Speedups, GiveTheGeometricMeanTheWorstAndBothTotals) {
  const Variant variant{.name = "net",
                        .settings = Settings{.kernel = "mine"},
                        .layers = {{.layer = "fast", .calls = 2, .work = 1},
                                   {.layer = "slow", .work = 1},
                                   {.layer = "declined", .work = 1}}};
  std::map<std::string, std::optional<double>> speedups{{"fast", 8}, {"slow", 0.5}};
  const auto speedup_of = [&](const Member& member) { return speedups[member.layer]; };
  EXPECT_EQ(
      speedup_text(
          variant, [](const Member&) { return LayerTime{1e-3}; }, speedup_of),
      "In net, mine is 2.00 times as fast as the library, as the geometric mean of 2 layers; its "
      "worst is 0.500, in slow. The total goes from 17.5 ms to 4.00 ms.");

  speedups.erase("slow");
  const auto with_a_failure = [](const Member& member) {
    return LayerTime::of(member.layer == "slow" ? Outcome::kFailed : Outcome::kMeasured, 1e-3);
  };
  EXPECT_TRUE(contains(speedup_text(variant, with_a_failure, speedup_of), "but is a part: "));
}

}  // namespace
}  // namespace layer_bench::testing
