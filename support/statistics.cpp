#include "support/statistics.h"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace layer_bench {

double median(std::vector<double> samples) { return boost::math::statistics::median(samples); }

double mean(std::span<const double> samples) {
  return boost::math::statistics::mean(samples.begin(), samples.end());
}

double standard_deviation(std::span<const double> samples) {
  return std::sqrt(boost::math::statistics::sample_variance(samples.begin(), samples.end()));
}

double robust_deviation(std::vector<double> samples) {
  constexpr double kNormalsMedianDistance = 0.6745;
  const double centre = median(samples);
  for (double& sample : samples) sample = std::abs(sample - centre);
  return median(std::move(samples)) / kNormalsMedianDistance;
}

// Through text, since scaling by a power of ten would leave a tail of digits.
double rounded(double number, int digits) {
  const std::string text = fmt::format("{:.{}g}", number, digits);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

double trimmed_mean(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::ptrdiff_t trim = samples.size() >= 3 ? 1 : 0;
  return mean({samples.begin() + trim, samples.end() - trim});
}

std::pair<double, double> median_interval(std::vector<double> samples) {
  constexpr double kNormalQuantile = 1.96;
  std::ranges::sort(samples);
  // How many samples fall under the true median is binomial, with this spread.
  const auto count = static_cast<double>(samples.size());
  const double lowest_rank = (count - 1 - (kNormalQuantile * std::sqrt(count))) / 2;
  const auto left_out = static_cast<std::size_t>(std::max(0.0, lowest_rank));
  return {samples[left_out], samples[samples.size() - 1 - left_out]};
}

std::optional<double> median_noise(std::vector<double> samples) {
  constexpr std::size_t kFewestSamples = 5;  // whose whole range holds the median 94% of the time
  if (samples.size() < kFewestSamples) return std::nullopt;
  const double middle = median(samples);
  if (middle <= 0) return std::nullopt;
  const auto [low, high] = median_interval(std::move(samples));
  return (high - low) / 2 / middle;
}

}  // namespace layer_bench
