#include "counters/cpu/occupancy_plugin.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "counters/cpu/team_activity.h"
#include "counters/plugin_adapter.h"
#include "support/statistics.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

// Code from Clang or Intel's compiler starts its regions through other functions, unseen.
bool has_other_openmp_runtime() {
  return std::ranges::any_of(std::array{"libomp.so", "libomp.so.5", "libiomp5.so"},
                             [](const char* name) {
                               void* library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
                               if (library != nullptr) dlclose(library);
                               return library != nullptr;
                             });
}

}  // namespace

void CpuOccupancyPlugin::collect(const LbLayer& /*layer*/, const LbHost& host) const {
  constexpr std::size_t kMostSamples = 5;
  constexpr double kMostSeconds = 0.004;
  std::vector<double> percents;
  std::int64_t regions = 0;
  const WallClock clock;
  while (percents.empty() || (percents.size() < kMostSamples && clock.seconds() < kMostSeconds)) {
    expect_success(host.prepare(host.context));
    const TeamActivity activity = watch_team([&] { run_and_wait(host); });
    percents.push_back(100 * activity.working_seconds / (threads_ * activity.wall_seconds));
    regions += activity.parallel_regions;
  }
  if (regions == 0 && threads_ > 1 && has_other_openmp_runtime()) {
    host.warn(host.context, "achieved_occupancy is absent: it needs a oneDNN built with GCC");
    return;
  }
  record_for_layer(host, metrics::kOccupancy, median(percents), LB_MEASURED, percents);
}

}  // namespace layer_bench
