#include "counters/prediction/time_model.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace layer_bench {
namespace {

constexpr double kMicrosecond = 1e-6;
constexpr double kSavingInL2 = 0.7;
constexpr double kSecondsUntilThrottled = 3e-4;

// The share of those bytes that a cache holds. It falls from 1 to 0 around the cache's size.
double cached_share(double bytes, double cache_bytes) {
  const double fill = bytes / (cache_bytes + 1);
  return 1 / (1 + (fill * fill * fill * fill));
}

// The time of two things that overlap, though not perfectly where they are about as long.
double overlapped(double one, double other) {
  return std::cbrt((one * one * one) + (other * other * other));
}

}  // namespace

TimeModel::TimeModel(const DeviceDescription& device, Peaks peaks)
    : multiprocessors_(device.gpu.multiprocessors),
      clock_hz_(device.gpu.clock_hz),
      l2_bytes_(static_cast<double>(device.last_level_cache_bytes)),
      peaks_(std::move(peaks)) {}

double TimeModel::flops_per_second(const Workload& work) const {
  return peaks_.rate_in(work.math_type).value_or(0) * (work.is_fp4 ? peaks_.fp4_over_fp8 : 1);
}

bool TimeModel::covers(const Workload& work) const {
  return peaks_.bytes_per_second && flops_per_second(work) > 0;
}

double TimeModel::floor_of(const Op& op, const Workload& work) const {
  const Cost cost = op.cost();
  return peaks_.floor_seconds(
      static_cast<double>(cost.needed_flops) / (work.is_fp4 ? peaks_.fp4_over_fp8 : 1),
      work.math_type, cost.needed_bytes, cost.write_bytes);
}

double TimeModel::seconds_of(const Workload& work, const TimeConstants& constants) const {
  const TimeConstants& c = constants;
  const double bandwidth = peaks_.bytes_per_second.value_or(0);
  const double cached = cached_share(work.read_bytes + work.write_bytes, c.l2_share * l2_bytes_);
  const double reads =
      2 -
      cached_share(std::min(work.read_bytes, work.line_bytes * c.resident_rows * multiprocessors_),
                   l2_bytes_);
  const double memory = ((reads * work.read_bytes) + (c.write_cost * work.write_bytes)) *
                        (1 - (kSavingInL2 * cached)) / (bandwidth * c.memory_share);
  const double flops_per_cycle =
      c.compute_share * flops_per_second(work) / clock_hz_ / multiprocessors_;

  double best = work.tilings.empty() ? memory : std::numeric_limits<double>::infinity();
  for (const Tiling& tiling : work.tilings) {
    const double step = overlapped(
        (tiling.flops_per_step / flops_per_cycle) + (tiling.scores_per_step * c.score_cycles),
        tiling.bytes_per_step * c.load_cycles);
    double waves = tiling.blocks / multiprocessors_;
    if (waves > 1) waves += c.tail_share * (std::ceil(waves) - waves);
    const double steps =
        std::max(waves * (tiling.mean_steps + c.ramp_steps), tiling.most_steps + c.ramp_steps);
    double compute = ((steps * step) + (waves * c.setup_cycles)) / clock_hz_;
    compute *= 1 + (c.throttling * compute / (compute + kSecondsUntilThrottled));
    double seconds = (work.slowdown * overlapped(compute, memory)) +
                     (tiling.most_steps * c.wait_cycles / clock_hz_);
    if (tiling.scratch_bytes > 0) {
      seconds += (c.split_us * kMicrosecond) + (tiling.scratch_bytes / (bandwidth * c.pass_share));
    }
    best = std::min(best, seconds);
  }
  const double fixed_us = c.launch_us + (work.adds_bias ? c.bias_us : 0);
  return (fixed_us * kMicrosecond) + best + (work.quantizing_bytes / (bandwidth * c.pass_share));
}

}  // namespace layer_bench
