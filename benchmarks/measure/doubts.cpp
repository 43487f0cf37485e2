#include "benchmarks/measure/doubts.h"

#include <fmt/format.h>

#include <algorithm>

#include "counters/metrics.h"
#include "layers/channels_last.h"
#include "layers/ops/copies.h"
#include "results/figures.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

bool beats_its_roofline(const Case& asked, const Answer& answer, const Counters& counters) {
  constexpr double kHighestPlausiblePercent = 105;
  const auto percent = counters.find(metrics::kRooflinePercent.name);
  return asked.variant->settings.cache == CacheMode::kCold && !answer.in_context &&
         !answer.is_transform && percent != counters.end() &&
         percent->second.value > kHighestPlausiblePercent;
}

// What a slice does not need, but fetches in the same cache lines as what it does.
std::int64_t gap_bytes_of(const Op& op, bool is_channels_last) {
  constexpr std::int64_t kCacheLine = 64;
  const auto* slice = dynamic_cast<const Slice*>(&op);
  if (slice == nullptr) return 0;
  const auto in_memory_order = [&](const Shape& values) {
    return is_channels_last && values.size() > 2 ? with_channels_last(values) : values;
  };
  const Shape sizes = in_memory_order(op.input().shape);
  const Shape parts = in_memory_order(op.output().shape);
  const Shape steps = in_memory_order(slice->step());
  std::int64_t stride = bytes_per_element(op.dtype());
  std::int64_t fetched = stride;
  // Each part along an axis takes the bytes up to the next part, or else a line of its own.
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    const std::int64_t pitch = stride * std::abs(steps[axis]);
    if (parts[axis] > 1) fetched = parts[axis] * std::max(fetched, std::min(pitch, kCacheLine));
    stride *= sizes[axis];
  }
  return fetched - op.output().bytes();
}

}  // namespace

std::string impossible_time_of(const Case& asked, const Answer& answer, const RunFacts& facts) {
  constexpr double kTimesFaster = 3;
  constexpr double kClocksErrorSeconds = 1e-6;
  if (asked.user_kernel == nullptr || answer.outcome != Outcome::kMeasured ||
      asked.variant->settings.cache != CacheMode::kCold || !facts.bytes_per_second) {
    return "";
  }
  const Cost cost = asked.op().cost();
  const std::int64_t bytes = cost.needed_bytes - cost.write_bytes;
  const double needed = static_cast<double>(bytes) / *facts.bytes_per_second;
  const double seconds = median(answer.samples.device_seconds);
  if (kTimesFaster * (seconds + kClocksErrorSeconds) >= needed) return "";
  return fmt::format(
      "a cold time far under what its bytes need: {}, but reading {} takes {}; copies of its "
      "inputs belong in the workspace, which is evicted too",
      time_text(seconds), bytes_text(bytes), time_text(needed));
}

// A small layer is always far above its floor, so a few launches' time is allowed on top.
bool is_slow_own_kernel(const Op& op, const Answer& answer, const Counters& counters) {
  constexpr double kTimesTheFloor = 3;
  constexpr double kAllowanceSeconds = 15e-6;
  const auto floor = counters.find(metrics::kFloorSeconds.name);
  if (!answer.is_own || floor == counters.end()) return false;
  const auto gaps = static_cast<double>(gap_bytes_of(op, answer.layout == "nhwc"));
  const double in_whole_lines =
      gaps > 0 ? 1 + (gaps / static_cast<double>(op.cost().needed_bytes)) : 1;
  return median(answer.samples.device_seconds) >
         (kTimesTheFloor * in_whole_lines * floor->second.value) + kAllowanceSeconds;
}

std::string disturbance_of(const Answer& answer) {
  if (answer.was_crowded) return "the time may be too high: its threads had to wait for a core";
  const Samples& samples = answer.samples;
  if (samples.noise().value_or(0) <= kHighNoise) return "";
  const bool is_the_clocks =
      samples.resolution_seconds > kHighNoise * median(samples.device_seconds);
  return std::string("the time is uncertain by over 10%: ") +
         (is_the_clocks ? "the GPU's clock ticks too seldom for so few launches"
                        : "its samples vary widely");
}

std::optional<double> clock_of(const Samples& samples) {
  return samples.clock_hz.empty() ? std::nullopt : std::optional(median(samples.clock_hz));
}

std::optional<bool> is_throttled(const Samples& samples, const RunFacts& facts) {
  constexpr double kLowestUsualShare = 0.9;
  const std::optional<double> clock_hz = clock_of(samples);
  if (!clock_hz) return std::nullopt;
  return *clock_hz < kLowestUsualShare * facts.full_clock_hz;
}

std::vector<std::string> warnings_for(const Case& asked, const Answer& answer,
                                      const Counters& counters, const RunFacts& facts) {
  std::vector<std::string> warnings = answer.readings.warnings;
  if (!disturbance_of(answer).empty()) warnings.push_back(disturbance_of(answer));
  if (is_throttled(answer.samples, facts).value_or(false)) {
    warnings.emplace_back(
        "the GPU ran at under 90% of its full clock; nvidia-smi -q -d PERFORMANCE says whether "
        "power, heat or a setting holds it back");
  }
  for (const Trial& trial : answer.trials) {
    if (trial.was_wrong) warnings.push_back(trial.engine + " was passed over: " + trial.message);
  }
  if (answer.is_reference) {
    warnings.push_back("the library fell back to its slow reference code, " +
                       answer.kernels.front());
  }
  if (is_slow_own_kernel(asked.op(), answer, counters)) {
    warnings.emplace_back(
        "layer_bench's own kernel ran far above the floor, so the time may be that kernel's and "
        "not the layer's");
  }
  if (answer.samples.includes_host) {
    warnings.emplace_back("the time includes the host's, because a launch waited for the GPU");
  }
  if (asked.user_kernel != nullptr && beats_its_roofline(asked, answer, counters)) {
    warnings.emplace_back(
        "faster than the roofline allows, so the kernel may read a copy of its inputs that is not "
        "evicted; such copies belong in the workspace");
  } else if (facts.probed_peaks != nullptr && beats_its_roofline(asked, answer, counters)) {
    warnings.emplace_back(
        "faster than the roofline allows, so the machine's speed may have changed between the "
        "probes and the samples; if that recurs, --probe-peaks finds the peaks again");
  }
  return warnings;
}

}  // namespace layer_bench
