#pragma once

#include <cstdint>
#include <functional>

namespace layer_bench {

struct TeamActivity {
  double wall_seconds = 0;
  double working_seconds = 0;  // summed over the threads
  std::int64_t parallel_regions = 0;
};

// Runs `work`, and times what OpenMP's threads do meanwhile. Code outside parallel regions counts
// as one thread working. A thread that waits, whether it spins or sleeps, is not working.
TeamActivity watch_team(const std::function<void()>& work);

}  // namespace layer_bench
