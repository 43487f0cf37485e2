#pragma once

#include <memory>

#include "layers/device.h"
#include "results/probes.h"
#include "support/wall_clock.h"

namespace layer_bench {

// What a process's probes so far say about its machine.
struct Conditions {
  // The best of the latest eight, since one probe is noisy, and noise only slows it.
  double compute_seconds = 0;
  double memory_seconds = 0;
  double launch_seconds = 0;  // the median of all
};

// Tells how fast the machine is just now, in about two milliseconds. Stored runs are compared by
// these times, so the work behind them must never change.
class MachineProbes {
 public:
  explicit MachineProbes(Device& device);

  PerProbe take();
  // Takes them only if the latest are stale, so that brief visits do not spend their time on them.
  PerProbe recent();
  // Of the compute probe on a CPU.
  double compute_flops() const;
  // It first takes any that the process still lacks for that.
  Conditions conditions();

 private:
  Device* device_;
  std::unique_ptr<Buffer> memory_;  // on a CPU
  Kernel compute_;
  Kernel integer_;  // on a CPU
  Kernel stream_memory_;
  Kernel nothing_;
  std::vector<PerProbe> taken_;
  WallClock since_latest_;
  double launch_seconds_ = 0;
  std::size_t taken_for_launch_ = 0;  // when that median was last worked out
};

// Notices other work on this process's cores. Samples cannot show that, since a thread that waits
// for the scheduler's next tick makes every one of them equally late.
class CrowdingWatch {
 public:
  CrowdingWatch();

  // Whether the threads have spent much of the time since then waiting for a core.
  bool was_crowded() const;
  double seconds() const { return clock_.seconds(); }

 private:
  double waited_before_;
  WallClock clock_;
};

}  // namespace layer_bench
