#include "counters/cpu/team_activity.h"

#include <dlfcn.h>

#include <atomic>
#include <memory>

#include "support/wall_clock.h"

// A spinning thread looks busy to every CPU clock, so the work itself is timed instead. GCC turns a
// parallel region into a call of GOMP_parallel, and the program defines that function, ahead of
// libgomp, for every library that it loads.
namespace layer_bench {
namespace {

using Body = void (*)(void*);

struct Tally {
  std::atomic<double> body_seconds = 0;  // less the waits at barriers
  double region_seconds = 0;
  std::int64_t regions = 0;
};

// Set on the thread that calls watch_team, while it is outside any region.
thread_local Tally* watching = nullptr;
// What this thread has spent at barriers, while it runs a watched body.
thread_local double* barrier_seconds = nullptr;

struct WatchedRegion {
  Body body;
  void* data;
  Tally* tally;

  static void run(void* self) {
    const auto& region = *static_cast<WatchedRegion*>(self);
    double waited = 0;
    barrier_seconds = &waited;
    const WallClock clock;
    region.body(region.data);
    const double seconds = clock.seconds();
    barrier_seconds = nullptr;
    region.tally->body_seconds += seconds - waited;
  }
};

template <class Function>
Function* runtimes_own(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libgomp's name
extern "C" void GOMP_parallel(Body body, void* data, unsigned threads, unsigned flags) {
  static auto* const start_region = runtimes_own<decltype(GOMP_parallel)>("GOMP_parallel");
  if (watching == nullptr) return start_region(body, data, threads, flags);
  WatchedRegion region{.body = body, .data = data, .tally = watching};
  watching = nullptr;  // a nested region is part of this one's body
  const WallClock clock;
  start_region(WatchedRegion::run, &region, threads, flags);
  watching = region.tally;
  watching->region_seconds += clock.seconds();
  ++watching->regions;
}

// NOLINTNEXTLINE(readability-identifier-naming): libgomp's name
extern "C" void GOMP_barrier() {
  static auto* const wait = runtimes_own<decltype(GOMP_barrier)>("GOMP_barrier");
  if (barrier_seconds == nullptr) return wait();
  const WallClock clock;
  wait();
  *barrier_seconds += clock.seconds();
}

TeamActivity watch_team(const std::function<void()>& work) {
  Tally tally;
  watching = &tally;
  const std::unique_ptr<Tally, void (*)(Tally*)> stop(&tally, [](Tally*) { watching = nullptr; });
  const WallClock clock;
  work();
  const double seconds = clock.seconds();
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): `stop` clears it
  return {.wall_seconds = seconds,
          .working_seconds = tally.body_seconds + (seconds - tally.region_seconds),
          .parallel_regions = tally.regions};
}

}  // namespace layer_bench
