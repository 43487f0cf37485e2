#pragma once

#include "support/wall_clock.h"

namespace layer_bench {

// Notices other work on this process's cores. Samples cannot show that, since a thread that waits
// for the scheduler's next tick makes every one of them equally late.
class CrowdingWatch {
 public:
  CrowdingWatch();

  // Whether the threads have spent much of the time since then waiting for a core.
  bool was_crowded() const;

 private:
  double waited_before_;
  WallClock clock_;
};

}  // namespace layer_bench
