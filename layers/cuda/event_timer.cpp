#include "layers/cuda/event_timer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

#include "layers/cuda/check.h"
#include "support/wall_clock.h"

namespace layer_bench::cuda {
namespace {

constexpr std::uint64_t kBlockerTimeoutNanoseconds = 2'000'000'000;
constexpr std::size_t kMostAtOnce = 32;  // kernels, all of whose launches must fit the GPU's queue

// Lets the stream go on, even if a launch throws.
struct Releaser {
  void operator()(volatile TimerSignals* signals) const { signals->released = 1; }
};

void create_event(cudaEvent_t* event) { check(cudaEventCreate(event), "cudaEventCreate"); }

}  // namespace

// Half of the readings lie on twice the tick, so "most" must be clearly more than that.
std::int64_t tick_of(std::span<const std::int64_t> nanoseconds) {
  constexpr double kMost = 0.625;
  std::int64_t tick = 1;
  for (const std::int64_t one : nanoseconds) {
    for (const std::int64_t other : nanoseconds) {
      const std::int64_t step = std::gcd(one, other);
      if (step <= tick) continue;
      const auto on_step =
          std::ranges::count(nanoseconds, 0, [step](std::int64_t each) { return each % step; });
      if (static_cast<double>(on_step) >= kMost * static_cast<double>(nanoseconds.size())) {
        tick = step;
      }
    }
  }
  return tick;
}

EventTimer::EventTimer(cudaStream_t stream)
    : stream_(stream), host_signals_(own<decltype(host_signals_)>([](void** memory) {
        check(cudaHostAlloc(memory, sizeof(TimerSignals), cudaHostAllocMapped), "cudaHostAlloc");
      })) {
  while (events_.size() <= kMostAtOnce) events_.push_back(own<Event>(create_event));
  void* mapped = nullptr;
  check(cudaHostGetDevicePointer(&mapped, host_signals_.get(), 0), "cudaHostGetDevicePointer");
  device_signals_ = static_cast<TimerSignals*>(mapped);
  // A kernel's first launch loads it, which can deadlock once the stream is held.
  signals().released = 1;
  launch_blocker(device_signals_, {kBlockerTimeoutNanoseconds, 1, 0}, stream_);
  launch_spin(0, stream_);
  launch_clock_probe(device_signals_, stream_);
  // A profiler may make every launch wait for its kernel. That is found out once, not in each case.
  can_hold_stream_ = !time(std::array{Kernel()}, 0, 0, true).front().includes_host;
  tick_nanoseconds_ = find_tick();
  if (can_hold_stream_) event_seconds_ = time_empty_interval();
}

// Times kernels of every length up to about 20 microseconds.
std::int64_t EventTimer::find_tick() {
  constexpr std::int64_t kReadings = 64;
  constexpr std::int64_t kCyclesApart = 601;
  std::vector<std::int64_t> nanoseconds;
  for (std::int64_t i = 0; i < kReadings; ++i) {
    const Kernel spin = [&] { launch_spin(i * kCyclesApart, stream_); };
    nanoseconds.push_back(
        std::llround(1e9 * time({&spin, 1}, 1, 0, can_hold_stream_).front().device_seconds));
  }
  return tick_of(nanoseconds);
}

// The least of a few means over a whole tick, since an interruption can only add to one.
double EventTimer::time_empty_interval() {
  constexpr int kSweeps = 3;
  constexpr int kPhases = 64;
  double least = std::numeric_limits<double>::infinity();
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    double sum = 0;
    for (int i = 0; i < kPhases; ++i) {
      sum += time(std::array{Kernel()}, 0, 1.0 * i / kPhases, true).front().device_seconds;
    }
    least = std::min(least, sum / kPhases);
  }
  return least;
}

// The blocker times out if the launch waits for the GPU. That reading is dropped, and the stopwatch
// and its copies do without the blocker from then on.
Stopwatch EventTimer::stopwatch(const Kernel& kernel) {
  return [this, &kernel, can_hold = std::make_shared<bool>(can_hold_stream_)](std::int64_t launches,
                                                                              double phase) {
    if (*can_hold) {
      const Timing timing = time({&kernel, 1}, launches, phase, true).front();
      if (!timing.includes_host) return timing;
      *can_hold = false;
    }
    return time({&kernel, 1}, launches, phase, false).front();
  };
}

// Kernels cannot run twice, since later ones reuse their inputs' memory. So the times of a group
// whose blocker timed out are kept, and marked. That timer then does without the blocker.
LapTimer EventTimer::lap_timer(std::span<const Kernel> kernels) {
  return [this, kernels, can_hold = can_hold_stream_](double phase) mutable {
    std::vector<Timing> laps;
    while (laps.size() < kernels.size()) {
      const auto group =
          kernels.subspan(laps.size(), std::min(kMostAtOnce, kernels.size() - laps.size()));
      std::ranges::copy(time(group, 1, phase, can_hold), std::back_inserter(laps));
      if (signals().timed_out != 0) can_hold = false;
    }
    return laps;
  };
}

std::vector<Timing> EventTimer::time(std::span<const Kernel> kernels, std::int64_t launches,
                                     double phase, bool hold_stream) {
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  signals().released = 0;
  signals().timed_out = 0;
  const auto tick = static_cast<double>(tick_nanoseconds_);
  const Blocking blocking{
      .timeout_nanoseconds = kBlockerTimeoutNanoseconds,
      .tick_nanoseconds = static_cast<std::uint64_t>(tick_nanoseconds_),
      .delay_cycles = std::llround(phase * tick * signals().cycles_per_nanosecond)};
  std::vector<Timing> laps(kernels.size());
  {
    const std::unique_ptr<volatile TimerSignals, Releaser> held(&signals());
    if (hold_stream) launch_blocker(device_signals_, blocking, stream_);
    check(cudaEventRecord(events_[0].get(), stream_), "cudaEventRecord");
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const WallClock host;
      for (std::int64_t done = 0; done < launches; ++done) kernels[i]();
      laps[i].host_seconds = host.seconds();
      check(cudaEventRecord(events_[i + 1].get(), stream_), "cudaEventRecord");
    }
  }
  launch_clock_probe(device_signals_, stream_);
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");

  for (std::size_t i = 0; i < laps.size(); ++i) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[i].get(), events_[i + 1].get()),
          "cudaEventElapsedTime");
    laps[i].device_seconds = (milliseconds / 1e3) - event_seconds_;
    laps[i].includes_host = !hold_stream || signals().timed_out != 0;
    laps[i].clock_hz = signals().cycles_per_nanosecond * 1e9;
  }
  return laps;
}

}  // namespace layer_bench::cuda
