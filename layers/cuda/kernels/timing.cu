#include "layers/cuda/kernels/platform.cuh"
#include "layers/cuda/kernels/timing.h"

namespace layer_bench::cuda {
namespace {

// Some GPUs' timers tick only once a microsecond, so only a change tells the exact time.
__device__ std::uint64_t first_tick_after(std::uint64_t nanoseconds) {
  std::uint64_t now = device_nanoseconds();
  while (now <= nanoseconds) now = device_nanoseconds();
  return now;
}

__device__ void wait_cycles(std::int64_t cycles) {
  const std::int64_t end = device_cycles() + cycles;
  while (device_cycles() < end) {
  }
}

__global__ void spin(std::int64_t cycles) { wait_cycles(cycles); }

__global__ void block_stream(volatile TimerSignals* signals, Blocking blocking) {
  const std::uint64_t start = device_nanoseconds();
  while (signals->released == 0) {
    if (device_nanoseconds() - start > blocking.timeout_nanoseconds) {
      signals->timed_out = 1;
      return;
    }
  }
  // The tick after next, since the division may take until the next one has begun.
  const std::uint64_t tick = (device_nanoseconds() / blocking.tick_nanoseconds) + 2;
  first_tick_after((tick * blocking.tick_nanoseconds) - 1);
  wait_cycles(blocking.delay_cycles);
}

__global__ void probe_clock(TimerSignals* signals) {
  constexpr std::uint64_t kNanoseconds = 10'000;
  const std::uint64_t start = first_tick_after(device_nanoseconds());
  const std::int64_t first_cycle = device_cycles();
  const std::uint64_t end = first_tick_after(start + kNanoseconds);
  signals->cycles_per_nanosecond =
      static_cast<float>(device_cycles() - first_cycle) / static_cast<float>(end - start);
}

}  // namespace

void launch_blocker(TimerSignals* signals, const Blocking& blocking, cudaStream_t stream) {
  launch(block_stream, 1, 1, stream, signals, blocking);
}

void launch_spin(std::int64_t cycles, cudaStream_t stream) { launch(spin, 1, 1, stream, cycles); }

void launch_clock_probe(TimerSignals* signals, cudaStream_t stream) {
  launch(probe_clock, 1, 1, stream, signals);
}

}  // namespace layer_bench::cuda
