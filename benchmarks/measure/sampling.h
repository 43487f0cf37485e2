#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "layers/device.h"

namespace layer_bench {

// Above this a row is marked, and it may take five slices to get under it.
constexpr double kHighNoise = 0.1;

// When to stop. With neither `launches` nor `min_seconds`: after the fewest samples, once the
// median is known well enough or the slice is spent.
struct StoppingRule {
  std::int64_t launches = 0;  // exactly this many
  double min_seconds = 0;     // of the device's time, but within five times that on the wall
  double slice_seconds = 0.1;
  double noise = 0.02;  // see median_noise
  double warm_up_seconds = 0.005;
  std::int64_t fewest_samples = 5;
};

// Each sample is the mean time of one launch, over one or more readings of the clock.
struct Samples {
  // The readings are of that many launches together, at the phases that `phase_of` gives.
  void add(std::span<const Timing> readings, std::int64_t launches_in_all, double tick_seconds = 0);

  // The samples' median_noise, but no less than the clock allows.
  std::optional<double> noise() const;

  std::vector<double> device_seconds;
  std::vector<double> host_seconds;
  std::vector<double> clock_hz;  // on a GPU
  std::int64_t launches = 0;
  double resolution_seconds = 0;  // by which the clock's ticks may have moved a sample
  bool includes_host = false;     // see Timing
};

// The phase for a stopwatch's reading of that number, from 0. The first 2^k readings are spread
// evenly over a tick, and so are each 2^k after them.
double phase_of(std::int64_t reading);

// The power of two of readings whose sum the clock's ticks move by at most 1%, up to `most`.
std::int64_t readings_per_sample(const Timing& typical, double tick_seconds, std::int64_t most);

struct SampledKernel {
  Stopwatch stopwatch;
  // If set, it runs before each launch. If not, quick launches are timed in bursts.
  std::function<void()> evict;
  std::int64_t largest_burst = 1;
  double tick_seconds = 0;
};

// With nothing to evict. The kernel must outlive the result.
SampledKernel sampled(Device& device, const Kernel& kernel);

// That many samples with no warm-up, each of bursts of that size.
Samples take_fixed_samples(const SampledKernel& kernel, std::int64_t count, std::int64_t burst);

Samples take_samples(const SampledKernel& kernel, const StoppingRule& rule);

}  // namespace layer_bench
