// Stands in for libnvidia-ml.so.1: a GPU that draws 300 W, and whose meter moves every 50 ms.
#include <string_view>

#include "support/wall_clock.h"

extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, void** /*gpu*/) {
  return std::string_view(bus_id) == "0000:3B:00.0" ? 0 : 6;
}
int nvmlDeviceGetTotalEnergyConsumption(void* /*gpu*/, unsigned long long* millijoules) {
  static const layer_bench::WallClock kSinceStart;
  *millijoules = 15'000 * static_cast<unsigned long long>(kSinceStart.seconds() / 0.05);
  return 0;
}
}
