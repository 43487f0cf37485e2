#include "layers/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace layer_bench {

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples.at(samples.size() / 2) + samples.at((samples.size() - 1) / 2)) / 2;
}

double trimmed_mean(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::ptrdiff_t trim = samples.size() >= 3 ? 1 : 0;
  return std::accumulate(samples.begin() + trim, samples.end() - trim, 0.0) /
         static_cast<double>(std::ssize(samples) - (2 * trim));
}

std::optional<double> median_noise(std::vector<double> samples) {
  constexpr std::size_t kFewestSamples = 5;  // whose whole range holds the median 94% of the time
  constexpr double kNormalQuantile = 1.96;
  if (samples.size() < kFewestSamples) return std::nullopt;
  std::ranges::sort(samples);
  const double middle = median(samples);
  if (middle <= 0) return std::nullopt;
  // How many samples fall under the true median is binomial, with this spread.
  const auto count = static_cast<double>(samples.size());
  const double lowest_rank = (count - 1 - (kNormalQuantile * std::sqrt(count))) / 2;
  const auto left_out = static_cast<std::size_t>(std::max(0.0, lowest_rank));
  return (samples[samples.size() - 1 - left_out] - samples[left_out]) / 2 / middle;
}

}  // namespace layer_bench
