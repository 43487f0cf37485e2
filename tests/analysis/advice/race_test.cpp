#include "analysis/advice/race.h"

#include <cmath>

#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

// With 3% of jitter, and now and then a turn that takes twice as long.
TimedPass noisy(Dice& dice, double seconds) {
  return [&dice, seconds] {
    return std::vector{seconds * (1 + (0.1 * dice.fraction())) *
                       (dice.between(1, 20) == 1 ? 2 : 1)};
  };
}

TEST(Race, FindsNoSavingInNoiseAndNearlyEveryRealOne) {
  Dice dice(4);
  int false_savings = 0;
  int found = 0;
  int covered = 0;
  for (int trial = 0; trial < 400; ++trial) {
    false_savings += Race(noisy(dice, 1), noisy(dice, 1), 0).settle(1).is_real ? 1 : 0;
    const Saving saving = Race(noisy(dice, 1), noisy(dice, 0.85), 0).settle(1);
    found += saving.is_real ? 1 : 0;
    covered += saving.low < 0.15 && 0.15 < saving.high ? 1 : 0;
  }
  EXPECT_LE(false_savings, 8);
  EXPECT_GE(found, 370);
  EXPECT_GE(covered, 380);
}

TEST(Race, IsNotMisledByAMachineThatKeepsGettingFaster) {
  double speed = 1;
  const TimedPass same = [&] { return std::vector{1 / (speed *= 1.1)}; };
  EXPECT_FALSE(Race(same, same, 0).settle(1).is_real);
}

TEST(Race, GivesUpOnOneThatIsFarBehind) {
  int turns = 0;
  const TimedPass slow = [&] { return std::vector{2.0 + (++turns * 1e-9)}; };
  EXPECT_NEAR(Race([] { return std::vector{1.0}; }, slow, 100).settle(1).share, -1, 1e-6);
  EXPECT_EQ(turns, 4);
}

}  // namespace

}  // namespace layer_bench::testing
