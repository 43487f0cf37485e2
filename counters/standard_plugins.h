#pragma once

#include "counters/plugin_set.h"
#include "counters/roofline/peaks.h"
#include "layers/device.h"

namespace layer_bench {

// The plugins of every run on this device.
PluginSet standard_plugins(const DeviceDescription& device, const Peaks& peaks);

}  // namespace layer_bench
