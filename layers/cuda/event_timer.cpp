#include "layers/cuda/event_timer.h"

#include "layers/cuda/check.h"
#include "layers/wall_clock.h"

namespace layer_bench::cuda {
namespace {

constexpr std::uint64_t kBlockerTimeoutNanoseconds = 2'000'000'000;

// Lets the stream go on, even if a launch throws.
struct Releaser {
  void operator()(volatile BlockerFlags* flags) const { flags->released = 1; }
};

void create_event(cudaEvent_t* event) { check(cudaEventCreate(event), "cudaEventCreate"); }

}  // namespace

EventTimer::EventTimer(cudaStream_t stream)
    : stream_(stream),
      start_(own<Event>(create_event)),
      stop_(own<Event>(create_event)),
      host_flags_(own<decltype(host_flags_)>([](void** memory) {
        check(cudaHostAlloc(memory, sizeof(BlockerFlags), cudaHostAllocMapped), "cudaHostAlloc");
      })) {
  check(cudaHostGetDevicePointer(&device_flags_, host_flags_.get(), 0), "cudaHostGetDevicePointer");
  // A kernel's first launch loads it, which can deadlock once the stream is held.
  flags().released = 1;
  launch_blocker(static_cast<BlockerFlags*>(device_flags_), kBlockerTimeoutNanoseconds, stream_);
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
}

// The blocker times out if the launch waits for the GPU, or if a profiler makes launches
// synchronous. That sample is dropped, and the kernel is timed without the blocker from then on.
Stopwatch EventTimer::stopwatch(const Kernel& kernel) {
  return [this, &kernel, can_hold = true](std::int64_t launches) mutable {
    if (can_hold) {
      const Timing timing = time(kernel, launches, true);
      if (flags().timed_out == 0) return timing;
      can_hold = false;
    }
    return time(kernel, launches, false);
  };
}

Timing EventTimer::time(const Kernel& kernel, std::int64_t launches, bool hold_stream) {
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  flags().released = 0;
  flags().timed_out = 0;
  Timing timing{.includes_host = !hold_stream};
  {
    const std::unique_ptr<volatile BlockerFlags, Releaser> held(&flags());
    if (hold_stream) {
      launch_blocker(static_cast<BlockerFlags*>(device_flags_), kBlockerTimeoutNanoseconds,
                     stream_);
    }
    check(cudaEventRecord(start_.get(), stream_), "cudaEventRecord");
    const WallClock host;
    for (std::int64_t i = 0; i < launches; ++i) kernel();
    timing.host_seconds = host.seconds();
    check(cudaEventRecord(stop_.get(), stream_), "cudaEventRecord");
  }
  check(cudaEventSynchronize(stop_.get()), "cudaEventSynchronize");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
  timing.device_seconds = milliseconds / 1e3;
  return timing;
}

}  // namespace layer_bench::cuda
