#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "layers/cuda/kernels/timing.h"
#include "layers/cuda/owned.h"
#include "layers/device.h"

namespace layer_bench::cuda {

// The step on which most readings of a clock lie, given readings that vary by many steps. Some GPUs
// give a few readings between their ticks.
std::int64_t tick_of(std::span<const std::int64_t> nanoseconds);

// Times launches between two events. A kernel that spins holds the stream until the events and all
// the launches are queued, so that none of the host's time falls between the events.
class EventTimer {
 public:
  explicit EventTimer(cudaStream_t stream);

  double tick_seconds() const { return static_cast<double>(tick_nanoseconds_) / 1e9; }

  Stopwatch stopwatch(const Kernel& kernel);

  // With an event between each kernel and the next.
  LapTimer lap_timer(std::span<const Kernel> kernels);

 private:
  using Event = Owned<cudaEvent_t, cudaEventDestroy>;

  // Each kernel is launched that many times in a row.
  std::vector<Timing> time(std::span<const Kernel> kernels, std::int64_t launches, double phase,
                           bool hold_stream);
  std::int64_t find_tick();
  double time_empty_interval();
  volatile TimerSignals& signals() { return *static_cast<TimerSignals*>(host_signals_.get()); }

  cudaStream_t stream_;
  std::vector<Event> events_;
  Owned<void*, cudaFreeHost> host_signals_;
  TimerSignals* device_signals_ = nullptr;  // the same memory, as the GPU addresses it
  bool can_hold_stream_ = true;
  std::int64_t tick_nanoseconds_ = 1;
  double event_seconds_ = 0;  // between two events with nothing in between, which is left out
};

}  // namespace layer_bench::cuda
