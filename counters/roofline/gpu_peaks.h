#pragma once

#include "counters/roofline/peaks.h"
#include "layers/device.h"

namespace layer_bench {

// From the GPU's highest clocks, its bus, and what one multiprocessor of its kind does in a cycle.
Peaks gpu_peaks(const DeviceDescription& device);

}  // namespace layer_bench
