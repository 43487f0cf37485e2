#pragma once

#include <array>
#include <optional>
#include <span>

#include "results/row.h"

// Fixed work that uses no library, timed beside a case, to tell how fast the machine was just then.
namespace layer_bench {

using PerProbe = std::array<double, 4>;  // in the order of ProbeFields

// A figure of 0 is left out, as is the time of a GPU's integer probe, which it lacks.
ProbeFields probe_fields(const PerProbe& figures);
PerProbe probe_figures(const ProbeFields& fields);

// None unless each is above 0. The compute probe stands in for a missing integer probe.
std::optional<PerProbe> probe_seconds_from(const std::optional<ProbeFields>& fields);

PerProbe log_ratios(const PerProbe& seconds, const PerProbe& reference_seconds);
double weighted_sum(const PerProbe& weights, const PerProbe& figures);

// The log ratios of a case's time, and of the probes', between two moments.
struct Swing {
  double layer = 0;
  PerProbe probes{};
};

// That share of the way from the first to the second.
PerProbe blend(const PerProbe& first, const PerProbe& second, double share);

constexpr double kUsualMemoryShare = 0.3;

// How a layer usually follows the probes. The share goes from 0, for one that only computes, to 1,
// for one that is bound by memory.
PerProbe typical_weights(double memory_share);

// The mix of probes that follows the case best. With few swings it stays near the typical one.
PerProbe fit_probe_weights(std::span<const Swing> swings, double memory_share = kUsualMemoryShare);

// The same for swings that other weights have left unexplained, so it may be below 0. With few, or
// noisy ones, it stays near what is expected.
PerProbe fit_further_weights(std::span<const Swing> swings, const PerProbe& expected);

}  // namespace layer_bench
