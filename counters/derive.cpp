#include "counters/derive.h"

#include <cmath>

#include "counters/metrics.h"

namespace layer_bench {
namespace {

std::optional<double> value_of(const Counters& counters, const LbMetric& metric) {
  const auto found = counters.find(metric.name);
  if (found == counters.end()) return std::nullopt;
  return found->second.value;
}

}  // namespace

std::vector<Metric> with_derived_metrics(std::vector<Metric> declared) {
  for (const LbMetric& metric : {metrics::kIntensity, metrics::kMemoryBound, metrics::kThroughput,
                                 metrics::kRooflinePercent}) {
    declared.push_back({.name = metric.name, .unit = metric.unit});
  }
  return declared;
}

Counters with_derived(Counters counters, const Cost& cost, double seconds) {
  const auto add = [&](const LbMetric& metric, double value) {
    if (std::isfinite(value)) counters[metric.name] = {.value = value, .source = Source::kModelled};
  };
  const auto flops = static_cast<double>(cost.flops);
  const double intensity = flops / static_cast<double>(cost.bytes());
  add(metrics::kIntensity, intensity);
  add(metrics::kThroughput, flops / seconds / 1e9);
  if (const auto ridge = value_of(counters, metrics::kRidge)) {
    add(metrics::kMemoryBound, intensity < *ridge ? 1 : 0);
  }
  if (const auto floor = value_of(counters, metrics::kFloorSeconds)) {
    add(metrics::kRooflinePercent, 100 * *floor / seconds);
  }
  return counters;
}

std::optional<Limiter> limiter_of(const Counters& derived, double launch_seconds) {
  const auto floor = value_of(derived, metrics::kFloorSeconds);
  const auto memory_bound = value_of(derived, metrics::kMemoryBound);
  if (!floor || !memory_bound) return std::nullopt;
  if (*floor < launch_seconds) return Limiter::kLatency;
  return *memory_bound != 0 ? Limiter::kMemory : Limiter::kCompute;
}

}  // namespace layer_bench
