#include "layers/cuda/event_timer.h"

#include <algorithm>
#include <vector>

#include "layers/cuda/check.h"
#include "layers/wall_clock.h"

namespace layer_bench::cuda {
namespace {

constexpr std::uint64_t kBlockerTimeoutNanoseconds = 2'000'000'000;
constexpr std::size_t kCalibrations = 16;

// Lets the stream go on, even if a launch throws.
struct Releaser {
  void operator()(volatile TimerSignals* signals) const { signals->released = 1; }
};

void create_event(cudaEvent_t* event) { check(cudaEventCreate(event), "cudaEventCreate"); }

}  // namespace

EventTimer::EventTimer(cudaStream_t stream)
    : stream_(stream),
      start_(own<Event>(create_event)),
      stop_(own<Event>(create_event)),
      host_signals_(own<decltype(host_signals_)>([](void** memory) {
        check(cudaHostAlloc(memory, sizeof(TimerSignals), cudaHostAllocMapped), "cudaHostAlloc");
      })) {
  void* mapped = nullptr;
  check(cudaHostGetDevicePointer(&mapped, host_signals_.get(), 0), "cudaHostGetDevicePointer");
  device_signals_ = static_cast<TimerSignals*>(mapped);
  // A kernel's first launch loads it, which can deadlock once the stream is held.
  signals().released = 1;
  launch_blocker(device_signals_, kBlockerTimeoutNanoseconds, stream_);
  launch_clock_probe(device_signals_, stream_);
  // A profiler may make every launch wait for its kernel. That is found out once, not in each case.
  std::vector<double> empty_intervals;
  while (can_hold_stream_ && empty_intervals.size() < kCalibrations) {
    empty_intervals.push_back(time({}, 0, true).device_seconds);
    can_hold_stream_ = signals().timed_out == 0;
  }
  if (can_hold_stream_) event_seconds_ = std::ranges::min(empty_intervals);
}

// The blocker times out if the launch waits for the GPU. That sample is dropped, and the kernel is
// timed without the blocker from then on.
Stopwatch EventTimer::stopwatch(const Kernel& kernel) {
  return [this, &kernel, can_hold = can_hold_stream_](std::int64_t launches) mutable {
    if (can_hold) {
      const Timing timing = time(kernel, launches, true);
      if (signals().timed_out == 0) return timing;
      can_hold = false;
    }
    return time(kernel, launches, false);
  };
}

Timing EventTimer::time(const Kernel& kernel, std::int64_t launches, bool hold_stream) {
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  signals().released = 0;
  signals().timed_out = 0;
  Timing timing{.includes_host = !hold_stream};
  {
    const std::unique_ptr<volatile TimerSignals, Releaser> held(&signals());
    if (hold_stream) launch_blocker(device_signals_, kBlockerTimeoutNanoseconds, stream_);
    check(cudaEventRecord(start_.get(), stream_), "cudaEventRecord");
    const WallClock host;
    for (std::int64_t i = 0; i < launches; ++i) kernel();
    timing.host_seconds = host.seconds();
    check(cudaEventRecord(stop_.get(), stream_), "cudaEventRecord");
  }
  launch_clock_probe(device_signals_, stream_);
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  timing.clock_hz = signals().cycles_per_nanosecond * 1e9;
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
  timing.device_seconds = std::max(0.0, (milliseconds / 1e3) - event_seconds_);
  return timing;
}

}  // namespace layer_bench::cuda
