#include "tests/doubles/gpu/stream.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <iostream>

namespace layer_bench::gpu_double {
namespace {

constexpr std::uint64_t kHostNanoseconds = 3000;   // of a launch
constexpr std::uint64_t kEventNanoseconds = 1300;  // as on an H100
constexpr std::uint64_t kIdleStep = 1 << 13;       // a multiple of any tick
constexpr std::size_t kQueueLength = 1024;         // beyond which a launch waits for the GPU

struct Queued {
  Launch launch;
  std::uint64_t queued_at;
  bool computes;
};

struct Stream {
  std::deque<Queued> queue;
  std::uint64_t host_time = kIdleStep;
  std::uint64_t gpu_time = 0;
  std::uint64_t latest_start = 0;
  std::int64_t clock_reads = 0;  // by the present kernel
  bool is_host_waiting = false;
};

Stream& stream() {
  static Stream one;
  return one;
}

struct StillSpinning {};

std::uint64_t duration_of(const Launch& launch) {
  constexpr std::uint64_t kLeast = 1000;
  if (launch.kind == Launch::Kind::kEvent) return kEventNanoseconds;
  if (launch.kind != Launch::Kind::kKernel || launch.threads == 1) return kLeast;
  return setting("GPU_DOUBLE_KERNEL_NS").value_or(std::int64_t{10} * launch.threads);
}

void run(Queued& next) {
  constexpr std::uint64_t kLagOfAnotherStream = 100;
  Stream& own = stream();
  State& gpu = state();
  Launch& launch = next.launch;
  if (!launch.runs_beside) own.gpu_time = std::max(own.gpu_time, next.queued_at);
  launch.start = launch.runs_beside ? own.latest_start + kLagOfAnotherStream : own.gpu_time;
  launch.is_cold = gpu.is_cache_empty;
  if (launch.kind == Launch::Kind::kKernel) gpu.is_cache_empty = false;
  own.clock_reads = 0;
  if (next.computes && launch.work && !gpu.is_poisoned) launch.work();
  launch.end = (launch.runs_beside ? launch.start : own.gpu_time) + duration_of(launch);
  own.gpu_time = std::max(own.gpu_time, launch.end);
  own.latest_start = launch.start;
  if (gpu.tracer) gpu.tracer(launch);
  if (gpu.profiler && launch.kind == Launch::Kind::kKernel) gpu.profiler(launch);
}

void drain(bool is_host_waiting) {
  Stream& own = stream();
  own.is_host_waiting = is_host_waiting;
  try {
    for (; !own.queue.empty(); own.queue.pop_front()) run(own.queue.front());
  } catch (const StillSpinning&) {
    return;  // it starts again later
  }
}

// A long spin speeds up, so that a timeout comes soon.
std::uint64_t advance_clock() {
  constexpr std::int64_t kLongSpin = 100'000;
  Stream& own = stream();
  if (!own.is_host_waiting) throw StillSpinning();
  if (++own.clock_reads == kLongSpin) std::cerr << "GPU double: a blocker is timing out\n";
  own.gpu_time =
      std::max(own.gpu_time, own.host_time) + (own.clock_reads < kLongSpin ? 4 : 1 << 20);
  return own.gpu_time;
}

}  // namespace

void enqueue(Launch launch) {
  State& gpu = state();
  if (gpu.captured) return gpu.captured->push_back(std::move(launch));
  Stream& own = stream();
  gpu.has_pending_work = true;
  own.host_time += kHostNanoseconds;
  const bool is_held = !own.queue.empty();
  const bool computes = launch.threads == 1 || (!is_held && !gpu.tracer && !gpu.profiler);
  own.queue.push_back({std::move(launch), own.host_time, computes});
  if (has_fault("synchronous_launches") || own.queue.size() > kQueueLength) {
    return wait_for_stream();
  }
  if (!is_held) drain(false);
}

void launch(const char* name, unsigned blocks, unsigned threads,
            const std::function<void()>& work) {
  enqueue({.name = name, .blocks = blocks, .threads = threads, .work = work});
}

void wait_for_stream() {
  Stream& own = stream();
  drain(true);
  own.host_time = ((std::max(own.host_time, own.gpu_time) / kIdleStep) + 1) * kIdleStep;
}

std::uint64_t ticked_nanoseconds() {
  static const std::uint64_t kTick =
      setting("GPU_DOUBLE_TICK_NS")
          .value_or(description().gpu.compute_capability >= 90 ? 32 : 1024);
  return stream().gpu_time / kTick * kTick;
}

std::uint64_t read_timer() {
  advance_clock();
  return ticked_nanoseconds();
}

std::int64_t read_cycles() {
  static const double kGigahertz = has_fault("throttled") ? 1.25 : description().gpu.clock_hz / 1e9;
  return std::llround(static_cast<double>(advance_clock()) * kGigahertz);
}

}  // namespace layer_bench::gpu_double
