#include "results/probes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/statistics.h"

namespace layer_bench {
namespace {

constexpr std::size_t kProbes = PerProbe().size();

// The normal equations of a least-squares fit.
class Equations {
 public:
  void add(const Swing& swing, double trust) {
    for (std::size_t i = 0; i < kProbes; ++i) {
      right_[i] += trust * swing.probes[i] * swing.layer;
      for (std::size_t j = 0; j < kProbes; ++j) {
        left_[i][j] += trust * swing.probes[i] * swing.probes[j];
      }
    }
  }

  // By coordinate descent, which can keep every weight at `lowest` or more.
  PerProbe solve(PerProbe weights, double lowest = 0) const {
    constexpr int kSweeps = 40;
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (std::size_t i = 0; i < kProbes; ++i) {
        const double step = (right_[i] - weighted_sum(weights, left_[i])) / left_[i][i];
        weights[i] = std::max(lowest, weights[i] + step);
      }
    }
    return weights;
  }

 private:
  std::array<PerProbe, kProbes> left_{};
  PerProbe right_{};
};

// A layer is like a typical one; above all, it slows as much as a machine whose probes all do.
Equations what_is_known_beforehand(const PerProbe& typical) {
  constexpr double kTrustInTypical = 0.2;
  constexpr double kTrustInSum = 0.8;
  Equations equations;
  for (std::size_t i = 0; i < kProbes; ++i) {
    Swing alone{.layer = typical[i]};
    alone.probes[i] = 1;
    equations.add(alone, kTrustInTypical);
  }
  equations.add({.layer = 1, .probes = {1, 1, 1, 1}}, kTrustInSum);
  return equations;
}

}  // namespace

ProbeFields probe_fields(const PerProbe& figures) {
  const auto at = [&](std::size_t i) {
    return figures[i] == 0 ? std::nullopt : std::optional(rounded(figures[i], 4));
  };
  return {at(0), at(1), at(2), at(3)};
}

PerProbe probe_figures(const ProbeFields& fields) {
  return {fields.compute.value_or(0), fields.integer.value_or(0), fields.memory.value_or(0),
          fields.launch.value_or(0)};
}

std::optional<PerProbe> probe_seconds_from(const std::optional<ProbeFields>& fields) {
  ProbeFields known = fields.value_or(ProbeFields());
  if (!known.integer) known.integer = known.compute;
  const PerProbe seconds = probe_figures(known);
  return std::ranges::min(seconds) > 0 ? std::optional(seconds) : std::nullopt;
}

PerProbe log_ratios(const PerProbe& seconds, const PerProbe& reference_seconds) {
  PerProbe logs{};
  for (std::size_t i = 0; i < kProbes; ++i) logs[i] = std::log(seconds[i] / reference_seconds[i]);
  return logs;
}

double weighted_sum(const PerProbe& weights, const PerProbe& figures) {
  return std::inner_product(weights.begin(), weights.end(), figures.begin(), 0.0);
}

PerProbe blend(const PerProbe& first, const PerProbe& second, double share) {
  PerProbe mix{};
  for (std::size_t i = 0; i < kProbes; ++i) mix[i] = std::lerp(first[i], second[i], share);
  return mix;
}

PerProbe typical_weights(double memory_share) {
  constexpr PerProbe kOfCompute{0.35, 0.35, 0.15, 0.15};
  constexpr PerProbe kOfMemory{0.05, 0.1, 0.8, 0.05};
  return blend(kOfCompute, kOfMemory, memory_share);
}

// Huber's regression: a swing that the last fit missed by far counts for less in the next.
PerProbe fit_probe_weights(std::span<const Swing> swings, double memory_share) {
  constexpr int kRefits = 3;
  constexpr double kLargestUsualMiss = 0.05;
  const PerProbe typical = typical_weights(memory_share);
  PerProbe weights = typical;
  for (int refit = 0; refit < kRefits; ++refit) {
    Equations equations = what_is_known_beforehand(typical);
    for (const Swing& swing : swings) {
      const double miss = std::abs(swing.layer - weighted_sum(weights, swing.probes));
      equations.add(swing, kLargestUsualMiss / std::max(kLargestUsualMiss, miss));
    }
    weights = equations.solve(weights);
  }
  return weights;
}

// Ridge regression.
PerProbe fit_further_weights(std::span<const Swing> swings, const PerProbe& expected) {
  constexpr double kUsualWeight = 0.3;
  constexpr double kLeastVariance = 1e-4;
  Equations equations;
  double variance = 0;
  for (const Swing& swing : swings) {
    equations.add(swing, 1);
    const double miss = swing.layer - weighted_sum(expected, swing.probes);
    variance += miss * miss / static_cast<double>(swings.size());
  }
  for (std::size_t i = 0; i < kProbes; ++i) {
    Swing alone{.layer = expected[i]};
    alone.probes[i] = 1;
    equations.add(alone, std::max(kLeastVariance, variance) / (kUsualWeight * kUsualWeight));
  }
  return equations.solve(expected, -1);
}

}  // namespace layer_bench
