#include "analysis/regressions/segments.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/statistics.h"

namespace layer_bench {
namespace {

// The sum of squares that two means explain, beyond what one does.
double explained_by_step(double left_sum, double left_count, double total, double count) {
  const double excess = left_sum - (total * left_count / count);
  return excess * excess * count / (left_count * (count - left_count));
}

double explained_by_line(std::span<const double> series) {
  const auto count = static_cast<double>(series.size());
  double position = -(count - 1) / 2;
  double products = 0;
  for (const double point : series) products += point * position++;
  return products * products / (count * ((count * count) - 1) / 12);
}

double sum(std::span<const double> series) {
  return std::accumulate(series.begin(), series.end(), 0.0);
}

void split(std::span<const double> series, const Segment& whole, double least_explained, int depth,
           std::vector<Segment>& segments) {
  const double total = sum(whole.of(series));
  double left_sum = 0;
  double best = least_explained;
  std::size_t cut = whole.begin;
  for (std::size_t at = whole.begin + 1; at < whole.end && depth > 0; ++at) {
    left_sum += series[at - 1];
    const double explained = explained_by_step(left_sum, static_cast<double>(at - whole.begin),
                                               total, static_cast<double>(whole.size()));
    if (explained <= best) continue;
    best = explained;
    cut = at;
  }
  if (cut == whole.begin) return segments.push_back(whole);
  split(series, {whole.begin, cut}, least_explained, depth - 1, segments);
  split(series, {cut, whole.end}, least_explained, depth - 1, segments);
}

}  // namespace

std::vector<double> without_spikes(std::span<const double> series) {
  std::vector<double> smooth(series.begin(), series.end());
  for (std::size_t i = 1; i + 1 < series.size(); ++i) {
    const auto [low, high] = std::minmax(series[i - 1], series[i + 1]);
    smooth[i] = std::clamp(series[i], low, high);
  }
  return smooth;
}

std::vector<Segment> split_at_changes(std::span<const double> series, double noise_deviation) {
  constexpr double kDeviations = 4;
  constexpr int kDeepest = 12;
  std::vector<Segment> segments;
  split(series, {0, series.size()}, std::pow(kDeviations * noise_deviation, 2), kDeepest, segments);
  return segments;
}

bool is_step(std::span<const double> series, const Segment& before, const Segment& after) {
  const std::span<const double> both = Segment{before.begin, after.end}.of(series);
  return explained_by_step(sum(before.of(series)), static_cast<double>(before.size()), sum(both),
                           static_cast<double>(both.size())) >= explained_by_line(both);
}

}  // namespace layer_bench
