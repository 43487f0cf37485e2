#pragma once

#include <cstdint>

#include "tests/doubles/gpu/state.h"

// The double's one stream, and its clocks. Time is simulated: a launch costs the host 3 µs, and the
// stream runs dry unless something holds it. Nothing in it is random, so a program that does not
// choose where in a tick its kernels start gets the same reading every time.
namespace layer_bench::gpu_double {

// Queues it, or keeps it if the stream is being captured. To keep tests quick, a kernel of several
// threads computes nothing while it is being timed behind a blocker, traced or counted.
void enqueue(Launch launch);
void launch(const char* name, unsigned blocks, unsigned threads, const std::function<void()>& work);

// Returns when the stream is empty.
void wait_for_stream();

// As an event records it.
std::uint64_t ticked_nanoseconds();

// For kernels. One that reads a clock stays on the stream, and holds back what follows, until the
// host waits for it.
std::uint64_t read_timer();
std::int64_t read_cycles();

}  // namespace layer_bench::gpu_double
