#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "counters/plugin.h"
#include "counters/readings.h"
#include "layers/ops/op.h"

// What follows from a layer's cost, its time and the plugins' counters.
namespace layer_bench {

enum class Limiter : std::uint8_t { kCompute, kMemory, kLatency };
inline EnumWords words_of(Limiter /*enum*/) {
  return {"limiter", {"compute", "memory", "latency"}};
}

// None if the counter is absent or modelled.
std::optional<double> measurement_of(const Counters& counters, const LbMetric& metric);

// The plugins' metrics, then those that are derived from them.
std::vector<Metric> with_derived_metrics(std::vector<Metric> declared);

// Adds the derived counters, as far as their inputs are known.
Readings with_derived(Readings readings, const Cost& cost, double seconds);

// Latency if a launch alone takes longer than the layer's floor, else the roof above the layer.
std::optional<Limiter> limiter_of(const Counters& derived, double launch_seconds);

}  // namespace layer_bench
