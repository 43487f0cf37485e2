#include "analysis/regressions/like_layers.h"

#include <gtest/gtest.h>

#include "tests/support/made_up_runs.h"

namespace layer_bench::testing {
namespace {

TEST(LikeLayers, GiveEachHalfItsShiftDespiteAFewRealChanges) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    std::vector<LikeLayers::Change> changes;
    for (int i = 0; i < 100; ++i) {
      const double shift = i < 50 ? 0.03 : -0.04;
      changes.push_back({i / 100.0, shift + (0.01 * normal(dice)) + (i % 10 == 0 ? 0.5 : 0)});
    }
    const LikeLayers like(changes);
    EXPECT_NEAR(like.of(0.2).value_or(LikeLayers::Group()).shift, 0.03, 0.008);
    EXPECT_NEAR(like.of(0.8).value_or(LikeLayers::Group()).shift, -0.04, 0.008);
    EXPECT_NEAR(like.of(0.8).value_or(LikeLayers::Group()).scatter, 0.011, 0.005);
  }
}

TEST(LikeLayers, AreOneGroupIfNothingPartsThemAndNoneIfTheyAreFew) {
  const LikeLayers alike(std::vector(40, LikeLayers::Change{0.5, 0.02}));
  EXPECT_EQ(alike.of(0).value_or(LikeLayers::Group()).shift, 0.02);
  EXPECT_FALSE(LikeLayers(std::vector(7, LikeLayers::Change{0.5, 0.02})).of(0.5));
}

}  // namespace
}  // namespace layer_bench::testing
