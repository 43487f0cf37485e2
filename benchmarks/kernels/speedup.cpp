#include "benchmarks/kernels/speedup.h"

#include "counters/metrics.h"
#include "support/statistics.h"

namespace layer_bench {

// Each kernel leads in every other pair, since the first may pay for a change of state.
Counters speedup_in_turns(const SampledKernel& users, const SampledKernel& librarys) {
  constexpr std::size_t kFewestPairs = 6;
  constexpr std::size_t kPairsBeforeStopping = 16;
  constexpr double kWantedNoise = 0.01;
  constexpr double kMostSeconds = 0.3;
  const auto seconds_of = [](const SampledKernel& kernel) {
    const StoppingRule turn{.slice_seconds = 0, .warm_up_seconds = 1e-4, .fewest_samples = 3};
    return std::max(kShortestSeconds, median(take_samples(kernel, turn).device_seconds));
  };
  std::vector<double> ratios;
  for (const WallClock clock; ratios.size() < kFewestPairs || clock.seconds() < kMostSeconds;) {
    for (const bool users_leads : {true, false}) {
      const double first = seconds_of(users_leads ? users : librarys);
      const double second = seconds_of(users_leads ? librarys : users);
      ratios.push_back(users_leads ? second / first : first / second);
    }
    if (ratios.size() >= kPairsBeforeStopping && median_noise(ratios) < kWantedNoise) break;
  }
  const auto [low, high] = median_interval(ratios);
  const auto measured = [](double value) { return Reading{value, Source::kMeasured}; };
  return {{metrics::kSpeedup.name, measured(median(ratios))},
          {metrics::kSpeedupLow.name, measured(low)},
          {metrics::kSpeedupHigh.name, measured(high)}};
}

}  // namespace layer_bench
