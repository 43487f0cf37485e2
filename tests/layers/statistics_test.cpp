#include "support/statistics.h"

#include <cmath>

#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

TEST(Statistics, MedianOfOddAndEvenCounts) {
  EXPECT_EQ(median({9, 1, 5}), 5);
  EXPECT_EQ(median({9, 1, 5, 2}), 3.5);
}

TEST(Statistics, ATrimmedMeanIgnoresHowFarTheExtremesLie) {
  EXPECT_EQ(trimmed_mean({4, 2}), 3);
  Dice dice(5);
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(trimmed_mean({2, 6 + (1e9 * dice.fraction()), 6, 1, -dice.fraction()}), 3);
  }
}

TEST(Statistics, NoiseNeedsFiveSamplesAndThenStartsAsHalfTheirRange) {
  EXPECT_FALSE(median_noise({1, 1, 1, 1}));
  EXPECT_EQ(median_noise({9, 10, 10, 10, 13}), 0.2);
}

TEST(Statistics, AFewOutliersAmongManySamplesAddNoNoise) {
  std::vector<double> samples(30, 1.0);
  samples[3] = samples[17] = 100;
  EXPECT_EQ(median_noise(samples), 0);
}

// For a uniform distribution the true half-width is 1.96 * range / (2 * sqrt(n)).
TEST(Statistics, NoiseIsTheHalfWidthOfA95PercentInterval) {
  constexpr int kTrials = 200;
  Dice dice(2);
  double mean_noise = 0;
  int covered = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<double> samples(400);
    for (double& sample : samples) sample = 9.5 + dice.fraction();
    const double noise = median_noise(samples).value_or(0);
    mean_noise += noise / kTrials;
    if (std::abs(median(samples) - 10) <= noise * median(samples)) ++covered;
  }
  EXPECT_NEAR(mean_noise, 1.96 / (2 * 20) / 10, 0.0003);
  EXPECT_GE(covered, 0.9 * kTrials);
}

}  // namespace
}  // namespace layer_bench::testing
