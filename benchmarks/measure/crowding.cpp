#include "benchmarks/measure/crowding.h"

#include <filesystem>
#include <fstream>

namespace layer_bench {
namespace {

// Summed over the threads; 0 where the kernel does not tell.
double seconds_in_run_queues() {
  double total = 0;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    double running_nanoseconds = 0;
    double waiting_nanoseconds = 0;
    std::ifstream(thread.path() / "schedstat") >> running_nanoseconds >> waiting_nanoseconds;
    total += waiting_nanoseconds / 1e9;
  }
  return total;
}

}  // namespace

CrowdingWatch::CrowdingWatch() : waited_before_(seconds_in_run_queues()) {}

// A shorter wait cannot have held up most samples, so it leaves their median alone.
bool CrowdingWatch::was_crowded() const {
  constexpr double kLargestHarmlessShare = 0.3;
  return seconds_in_run_queues() - waited_before_ > kLargestHarmlessShare * clock_.seconds();
}

}  // namespace layer_bench
