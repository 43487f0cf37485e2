#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

// The kernels that timing needs. Each function queues one run.
namespace layer_bench::cuda {

// In host memory that the GPU can see.
struct TimerSignals {
  int released;
  int timed_out;
  float cycles_per_nanosecond;
};

struct Blocking {
  std::uint64_t timeout_nanoseconds;
  std::uint64_t tick_nanoseconds;  // of the events' clock
  std::int64_t delay_cycles;       // from the start of a tick
};

// Keeps the stream busy until the host sets `released`, or until the timeout. It then waits for the
// next tick and for the delay, so that what follows starts at a known place within a tick.
void launch_blocker(TimerSignals* signals, const Blocking& blocking, cudaStream_t stream);

// Keeps the stream busy for that many cycles of a multiprocessor.
void launch_spin(std::int64_t cycles, cudaStream_t stream);

// Counts a multiprocessor's cycles for some microseconds, and sets `cycles_per_nanosecond`.
void launch_clock_probe(TimerSignals* signals, cudaStream_t stream);

// Pulls memory that holds only zeros through L2.
void launch_read_zeros(void* zeros, std::int64_t bytes, cudaStream_t stream);

// The same arithmetic on each multiprocessor, for some tens of microseconds.
void launch_multiply_adds(int multiprocessors, cudaStream_t stream);

void launch_nothing(cudaStream_t stream);

}  // namespace layer_bench::cuda
