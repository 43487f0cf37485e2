#include "counters/derive.h"

#include <algorithm>
#include <cmath>

#include "counters/metrics.h"

namespace layer_bench {
namespace {

std::optional<double> value_of(const Counters& counters, const LbMetric& metric) {
  const auto found = counters.find(metric.name);
  if (found == counters.end()) return std::nullopt;
  return found->second.value;
}

// Weighted by the kernels' times, or evenly unless all of those are known.
std::optional<double> mean_over(const std::vector<KernelReadings>& kernels,
                                const LbMetric& metric) {
  const bool are_timed = std::ranges::all_of(kernels, [](const KernelReadings& kernel) {
    return value_of(kernel.counters, metrics::kGpuSeconds) > 0;
  });
  double sum = 0;
  double weights = 0;
  for (const KernelReadings& kernel : kernels) {
    const std::optional<double> value = value_of(kernel.counters, metric);
    if (!value) return std::nullopt;
    const double weight = are_timed ? kernel.counters.at(metrics::kGpuSeconds.name).value : 1;
    sum += weight * *value;
    weights += weight;
  }
  return kernels.empty() ? std::nullopt : std::optional(sum / weights);
}

void add_measured_intensity(Counters& counters, std::optional<double> ridge) {
  const auto flops = measurement_of(counters, metrics::kExecutedFlops);
  const auto read = measurement_of(counters, metrics::kDramReadBytes);
  const auto written = measurement_of(counters, metrics::kDramWriteBytes);
  if (!flops || !read || !written || *read + *written == 0) return;
  const double intensity = *flops / (*read + *written);
  counters[metrics::kMeasuredIntensity.name] = {.value = intensity, .source = Source::kMeasured};
  if (!ridge) return;
  counters[metrics::kMeasuredMemoryBound.name] = {.value = intensity < *ridge ? 1.0 : 0.0,
                                                  .source = Source::kMeasured};
}

}  // namespace

std::optional<double> measurement_of(const Counters& counters, const LbMetric& metric) {
  const auto found = counters.find(metric.name);
  if (found == counters.end() || found->second.source != Source::kMeasured) return std::nullopt;
  return found->second.value;
}

std::vector<Metric> with_derived_metrics(std::vector<Metric> declared) {
  const auto add = [&](const auto& derived) {
    for (const LbMetric& metric : derived) declared.push_back({metric.name, metric.unit});
  };
  add(metrics::kDerived);
  if (std::ranges::count(declared, metrics::kExecutedFlops.name, &Metric::name) != 0) {
    add(metrics::kDerivedFromHardware);
  }
  return declared;
}

Readings with_derived(Readings readings, const Cost& cost, double seconds) {
  Counters& counters = readings.layer;
  const auto add = [&](const LbMetric& metric, std::optional<double> value) {
    if (!value || !std::isfinite(*value)) return;
    counters.try_emplace(metric.name, Reading{.value = *value, .source = Source::kModelled});
  };
  for (const LbMetric& metric : {metrics::kOccupancy, metrics::kTheoreticalOccupancy}) {
    add(metric, mean_over(readings.kernels, metric));
  }
  const auto flops = static_cast<double>(cost.flops);
  const double intensity = flops / static_cast<double>(cost.bytes());
  const std::optional<double> ridge = value_of(counters, metrics::kRidge);
  add(metrics::kIntensity, intensity);
  add(metrics::kThroughput, static_cast<double>(cost.needed_flops) / seconds / 1e9);
  if (ridge) add(metrics::kMemoryBound, intensity < *ridge ? 1 : 0);
  if (const auto floor = value_of(counters, metrics::kFloorSeconds)) {
    add(metrics::kRooflinePercent, 100 * *floor / seconds);
  }
  add_measured_intensity(counters, ridge);
  for (KernelReadings& kernel : readings.kernels) add_measured_intensity(kernel.counters, ridge);
  return readings;
}

std::optional<Limiter> limiter_of(const Counters& derived, double launch_seconds) {
  const auto floor = value_of(derived, metrics::kFloorSeconds);
  const auto memory_bound = value_of(derived, metrics::kMemoryBound);
  if (!floor || !memory_bound) return std::nullopt;
  if (*floor < launch_seconds) return Limiter::kLatency;
  return *memory_bound != 0 ? Limiter::kMemory : Limiter::kCompute;
}

}  // namespace layer_bench
