#include "benchmarks/measure/sampling.h"

#include <algorithm>
#include <limits>

#include "support/statistics.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

constexpr std::int64_t kMostReadings = 64;  // in one sample

Timing time_burst(const SampledKernel& kernel, std::int64_t launches, double phase = 0) {
  if (kernel.evict) kernel.evict();
  return kernel.stopwatch(launches, phase);
}

// Takes samples of bursts, with as many readings in each as the clock's tick calls for.
class SampleTaker {
 public:
  SampleTaker(const SampledKernel& kernel, std::int64_t burst, std::int64_t most_readings)
      : kernel_(kernel), burst_(burst) {
    if (kernel.tick_seconds == 0 || most_readings < 2) return;
    // The shorter of two, so that one interruption cannot settle it.
    const Timing typical = std::ranges::min({time_burst(kernel, burst), time_burst(kernel, burst)},
                                            {}, &Timing::device_seconds);
    readings_ = readings_per_sample(typical, kernel.tick_seconds, most_readings);
  }

  // Gives the device's time.
  double add_sample(Samples& samples,
                    std::int64_t most_launches = std::numeric_limits<std::int64_t>::max()) {
    std::vector<Timing> readings;
    std::int64_t launches = 0;
    while (std::ssize(readings) < readings_ && launches < most_launches) {
      const std::int64_t burst = std::min(burst_, most_launches - launches);
      readings.push_back(time_burst(kernel_, burst, phase_of(taken_++)));
      launches += burst;
    }
    samples.add(readings, launches, kernel_.tick_seconds);
    return samples.device_seconds.back() * static_cast<double>(launches);
  }

 private:
  const SampledKernel& kernel_;
  std::int64_t burst_;
  std::int64_t readings_ = 1;
  std::int64_t taken_ = 0;
};

// Long enough that reading the clock costs nothing.
std::int64_t burst_size(const SampledKernel& kernel, const StoppingRule& rule) {
  constexpr double kBurstSeconds = 100e-6;
  std::int64_t largest = kernel.evict ? 1 : kernel.largest_burst;
  if (rule.launches > 0) largest = std::min(largest, rule.launches / rule.fewest_samples);
  const auto is_long = [&](std::int64_t burst) {
    return time_burst(kernel, burst).device_seconds >= kBurstSeconds;
  };
  std::int64_t burst = 1;
  // Asks twice, so that one interruption cannot settle it.
  for (int long_ones = 0; 2 * burst <= largest && long_ones < 2;) {
    long_ones = is_long(burst) ? long_ones + 1 : 0;
    if (long_ones == 0) burst *= 2;
  }
  return burst;
}

class Stopper {
 public:
  explicit Stopper(const StoppingRule& rule) : rule_(rule) {}

  bool has_enough(const Samples& samples, double device_seconds) {
    const std::int64_t count = std::ssize(samples.device_seconds);
    if (rule_.launches > 0) return samples.launches >= rule_.launches;
    if (count < rule_.fewest_samples) return false;
    if (rule_.min_seconds > 0) {
      return device_seconds >= rule_.min_seconds || clock_.seconds() >= 5 * rule_.min_seconds;
    }
    const double seconds = clock_.seconds();
    if (seconds >= 5 * rule_.slice_seconds) return true;
    const bool is_late = seconds >= rule_.slice_seconds;
    if (count < next_look_ && is_late == was_late_) return false;
    was_late_ = is_late;
    next_look_ = count + (count / 4);  // each look sorts the samples
    return median_noise(samples.device_seconds).value_or(1) <= (is_late ? kHighNoise : rule_.noise);
  }

 private:
  const StoppingRule& rule_;
  WallClock clock_;
  bool was_late_ = false;
  std::int64_t next_look_ = rule_.fewest_samples;
};

}  // namespace

void Samples::add(std::span<const Timing> readings, std::int64_t launches_in_all,
                  double tick_seconds) {
  Timing sum;
  for (const Timing& reading : readings) {
    sum.device_seconds += reading.device_seconds;
    sum.host_seconds += reading.host_seconds;
    sum.includes_host |= reading.includes_host;
  }
  const auto count = static_cast<double>(launches_in_all);
  // Only the last sample can be short of readings, and one sample cannot move the median far.
  if (device_seconds.empty()) resolution_seconds = tick_seconds / count;
  // A stream that is not held starts at no chosen phase.
  if (sum.includes_host) {
    resolution_seconds =
        std::max(resolution_seconds, tick_seconds * static_cast<double>(readings.size()) / count);
  }
  device_seconds.push_back(std::max(0.0, sum.device_seconds / count));
  host_seconds.push_back(sum.host_seconds / count);
  if (const auto& clock = readings.back().clock_hz) clock_hz.push_back(*clock);
  launches += launches_in_all;
  includes_host |= sum.includes_host;
}

std::optional<double> Samples::noise() const {
  const std::optional<double> spread = median_noise(device_seconds);
  if (!spread) return std::nullopt;
  return std::max(*spread, resolution_seconds / median(device_seconds));
}

// Van der Corput's sequence: the number's binary digits, mirrored at the point.
double phase_of(std::int64_t reading) {
  double phase = 0;
  for (double digit = 0.5; reading > 0; reading /= 2, digit /= 2) {
    if (reading % 2 == 1) phase += digit;
  }
  return phase;
}

std::int64_t readings_per_sample(const Timing& typical, double tick_seconds, std::int64_t most) {
  constexpr double kResolution = 0.01;
  std::int64_t readings = 1;
  while (!typical.includes_host && 2 * readings <= std::min(most, kMostReadings) &&
         tick_seconds > kResolution * typical.device_seconds * static_cast<double>(readings)) {
    readings *= 2;
  }
  return readings;
}

SampledKernel sampled(Device& device, const Kernel& kernel) {
  // A GPU's queue must hold a whole burst before any of it starts.
  const bool queues_launches = !device.description().is_host();
  return {.stopwatch = device.stopwatch(kernel),
          .largest_burst = queues_launches ? 32 : 4096,
          .tick_seconds = device.tick_seconds()};
}

Samples take_fixed_samples(const SampledKernel& kernel, std::int64_t count, std::int64_t burst) {
  SampleTaker taker(kernel, burst, kMostReadings);
  Samples samples;
  for (std::int64_t i = 0; i < count; ++i) taker.add_sample(samples);
  return samples;
}

Samples take_samples(const SampledKernel& kernel, const StoppingRule& rule) {
  for (const WallClock clock; clock.seconds() < rule.warm_up_seconds;) time_burst(kernel, 1);
  const std::int64_t burst = burst_size(kernel, rule);
  const bool is_counted = rule.launches > 0;
  SampleTaker taker(kernel, burst,
                    is_counted ? rule.launches / rule.fewest_samples / burst : kMostReadings);

  Samples samples;
  double device_seconds = 0;
  for (Stopper stopper(rule); !stopper.has_enough(samples, device_seconds);) {
    device_seconds += is_counted ? taker.add_sample(samples, rule.launches - samples.launches)
                                 : taker.add_sample(samples);
  }
  return samples;
}

}  // namespace layer_bench
