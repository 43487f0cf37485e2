#include "benchmarks/measure/sampling.h"

#include <chrono>
#include <cmath>
#include <thread>

#include "support/statistics.h"
#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

constexpr StoppingRule kUnhurried{.slice_seconds = 60, .warm_up_seconds = 0};

SampledKernel scripted(std::function<double()> seconds) {
  return {.stopwatch = [seconds = std::move(seconds)](std::int64_t launches, double /*phase*/) {
    return Timing{.device_seconds = seconds() * static_cast<double>(launches)};
  }};
}

TEST(Sampling, ASteadyKernelGetsFiveSamples) {
  EXPECT_EQ(take_samples(scripted([] { return 0.5; }), kUnhurried).device_seconds,
            std::vector<double>(5, 0.5));
}

TEST(Sampling, ANoisyKernelIsSampledUntilItsMedianIsKnown) {
  Dice dice(9);
  const Samples samples =
      take_samples(scripted([&] { return 0.8 + (0.4 * dice.fraction()); }), kUnhurried);
  EXPECT_GT(samples.launches, 50);
  EXPECT_LE(median_noise(samples.device_seconds), 0.02);
  EXPECT_NEAR(median(samples.device_seconds), 1, 0.04);
}

TEST(Sampling, ASpentSliceEndsItButNotBeforeFiveSamples) {
  Dice dice(10);
  EXPECT_EQ(take_samples(scripted([&] { return dice.fraction(); }), {.slice_seconds = 0}).launches,
            5);
}

TEST(Sampling, MinTimeCountsTheDevicesTime) {
  EXPECT_EQ(take_samples(scripted([] { return 1.0; }), {.min_seconds = 20}).launches, 20);
}

TEST(Sampling, MinTimeHasAWallLimitForAKernelThatTakesNoTime) {
  const SampledKernel kernel = scripted([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return 0.0;
  });
  EXPECT_LE(take_samples(kernel, {.min_seconds = 0.004}).launches, 20);
}

TEST(Sampling, QuickWarmLaunchesAreBurstedUpToTheDevicesLimit) {
  SampledKernel kernel = scripted([] { return 0x1p-20; });
  kernel.largest_burst = 4096;
  EXPECT_EQ(take_samples(kernel, kUnhurried).launches, 5 * 128);
  EXPECT_EQ(take_samples(kernel, kUnhurried).device_seconds.front(), 0x1p-20);
  kernel.largest_burst = 32;
  EXPECT_EQ(take_samples(kernel, kUnhurried).launches, 5 * 32);
}

TEST(Sampling, AnExactCountIsMetWhateverTheBurst) {
  SampledKernel kernel = scripted([] { return 1e-6; });
  kernel.largest_burst = 4096;
  for (const std::int64_t launches : {1, 4, 5, 11, 1001}) {
    const Samples samples = take_samples(kernel, {.launches = launches, .warm_up_seconds = 0});
    EXPECT_EQ(samples.launches, launches);
    EXPECT_GE(std::ssize(samples.device_seconds), std::min<std::int64_t>(5, launches));
  }
}

constexpr double kTick = 1.024e-6;

// Its first event falls `offset` ticks after the chosen phase.
SampledKernel on_a_ticking_clock(double seconds, double offset) {
  return {.stopwatch =
              [=](std::int64_t /*launches*/, double phase) {
                const double start = phase + offset;
                const double ticks = std::floor(start + (seconds / kTick)) - std::floor(start);
                return Timing{.device_seconds = ticks * kTick};
              },
          .tick_seconds = kTick};
}

TEST(Sampling, TheTrueTimeLiesWithinTheNoiseOfATickingClock) {
  Dice dice(12);
  for (int trial = 0; trial < 300; ++trial) {
    const double seconds = 2e-6 * std::pow(100, dice.fraction());
    StoppingRule rule = kUnhurried;
    rule.launches = trial % 2 == 0 ? 0 : dice.between(5, 400);
    const Samples samples = take_samples(on_a_ticking_clock(seconds, dice.fraction()), rule);
    const double found = median(samples.device_seconds);
    EXPECT_LE(std::abs((seconds / found) - 1), samples.noise()) << seconds << " " << rule.launches;
    if (rule.launches > 0) {
      EXPECT_EQ(samples.launches, rule.launches);
    } else {
      EXPECT_LT(samples.noise(), 0.0125) << seconds;
    }
  }
}

TEST(Sampling, ALongKernelNeedsOneReadingASample) {
  EXPECT_EQ(take_samples(on_a_ticking_clock(200 * kTick, 0), kUnhurried).launches, 5);
}

TEST(Sampling, EveryColdLaunchFollowsAnEviction) {
  std::string calls;
  const SampledKernel kernel{.stopwatch =
                                 [&](std::int64_t launches, double /*phase*/) {
                                   calls += std::to_string(launches);
                                   return Timing{.device_seconds = 1e-6};
                                 },
                             .evict = [&] { calls += "e"; },
                             .largest_burst = 4096};
  take_samples(kernel, kUnhurried);
  EXPECT_EQ(calls, "e1e1e1e1e1");
}

}  // namespace
}  // namespace layer_bench::testing
