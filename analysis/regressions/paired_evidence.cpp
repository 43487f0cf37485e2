#include "analysis/regressions/paired_evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "layers/device.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

// The numbers of restarts after which the evidence is judged. Each look has an equal share of the
// error rate, so they get rarer.
constexpr std::array kLooks{3, 4, 5, 6, 8, 10, 13, 17, 22, 29, 38, 50, 66, 88, 117, 156, 208, 277};

}  // namespace

// Tukey and McLaughlin's trimmed mean. Two made-up ratios
// that differ a little keep a lucky handful, or a coarse clock, from seeming exact.
Estimate trimmed_estimate(std::vector<double> log_ratios) {
  constexpr double kMadeUpRatios = 2;
  constexpr double kMadeUpDeviation = 0.01;
  std::vector<double> sorted = std::move(log_ratios);
  std::ranges::sort(sorted);
  const std::size_t trim = sorted.size() / 7;
  const std::span<const double> kept = std::span(sorted).subspan(trim, sorted.size() - (2 * trim));
  Estimate estimate{.log_ratio = mean(kept)};
  if (sorted.size() < 2) return estimate;

  for (double& each : sorted) each = std::clamp(each, kept.front(), kept.back());
  const double squares =
      std::pow(standard_deviation(sorted), 2) * static_cast<double>(sorted.size() - 1);
  const auto count = static_cast<double>(kept.size());
  estimate.degrees_of_freedom = count - 1 + kMadeUpRatios;
  estimate.standard_error =
      std::sqrt((squares + (kMadeUpRatios * kMadeUpDeviation * kMadeUpDeviation)) /
                estimate.degrees_of_freedom / count);
  return estimate;
}

void PairedEvidence::add_restart(std::span<const SlicePair> pairs) {
  std::vector<double> ratios;
  std::vector<double> times;
  for (const SlicePair& pair : pairs) {
    const double before = std::log(std::max(kShortestSeconds, pair.old_seconds));
    const double after = std::log(std::max(kShortestSeconds, pair.new_seconds));
    ratios.push_back(after - before);
    times.push_back((after + before) / 2);
  }
  log_ratios_.push_back(median(ratios));
  log_times_.push_back(median(times));
  if (restarts() < kLooks.front() || std::ranges::binary_search(kLooks, restarts())) {
    latest_look_ = trimmed_estimate(log_ratios_);
    restarts_counted_ = restarts();
  }
}

std::optional<Judgement> PairedEvidence::judgement(double error_rate, double threshold) const {
  if (restarts() < kLooks.front()) return std::nullopt;
  return judge(latest_look_, error_rate / kLooks.size(), threshold);
}

bool PairedEvidence::is_exhausted() const { return restarts() >= kLooks.back(); }

SlicePair PairedEvidence::times() const {
  const double middle = median(log_times_);
  const double half = latest_look_.log_ratio / 2;
  return {std::exp(middle - half), std::exp(middle + half)};
}

}  // namespace layer_bench
