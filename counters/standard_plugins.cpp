#include "counters/standard_plugins.h"

#include "counters/cpu/occupancy_plugin.h"
#include "counters/model/model_plugin.h"
#include "counters/plugin_adapter.h"
#include "counters/roofline/roofline_plugin.h"

namespace layer_bench {
namespace {

// Keeps the column, so that a GPU's CSV has the header of a CPU's, and says why it is empty.
struct UnknownGpuOccupancy {
  static constexpr auto kName = "gpu_occupancy";
  static constexpr std::array kMetrics{metrics::kOccupancy};

  static void collect(const LbLayer& /*layer*/, const LbHost& host) {
    host.warn(host.context, "achieved_occupancy is absent: this release reads no GPU counters");
  }
};

}  // namespace

PluginSet standard_plugins(const DeviceDescription& device, const Peaks& peaks) {
  PluginSet plugins;
  plugins.add(as_plugin(ModelPlugin()));
  plugins.add(device.kind == DeviceKind::kCpu ? as_plugin(CpuOccupancyPlugin(device.threads))
                                              : as_plugin(UnknownGpuOccupancy()));
  plugins.add(as_plugin(RooflinePlugin(peaks)));
  return plugins;
}

}  // namespace layer_bench
