#pragma once

#include "counters/roofline/peaks.h"
#include "layers/device.h"

namespace layer_bench {

// Takes three seconds. Each peak is the best of many probes, because noise only ever slows one.
Peaks probe_cpu_peaks(Device& cpu);

}  // namespace layer_bench
