#include "counters/model/launch_plugin.h"

#include <exception>
#include <string>

#include "counters/plugin_adapter.h"

namespace layer_bench {

void LaunchPlugin::collect(const LbLayer& /*layer*/, const LbHost& host) const {
  try {
    std::int32_t number = 0;
    for (const auto& [launch, occupancy] :
         device_->inspect([&] { expect_success(host.launch(host.context)); })) {
      describe_kernel(host, ++number, launch);
      for (const LbMetric& metric : kMetrics) {
        record_for_kernel(host, number, metric, occupancy, LB_MODELLED);
      }
    }
  } catch (const std::exception& error) {
    host.warn(host.context,
              (std::string("theoretical_occupancy is absent: ") + error.what()).c_str());
  }
}

}  // namespace layer_bench
