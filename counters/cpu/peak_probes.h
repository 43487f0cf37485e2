#pragma once

#include <functional>

#include "counters/roofline/peaks.h"
#include "layers/device.h"

namespace layer_bench {

// Takes three seconds. Each peak is the best of many probes, because noise only ever slows one.
// `between_rounds` lets the caller time other work under the same conditions.
Peaks probe_cpu_peaks(Device& cpu, const std::function<void()>& between_rounds);

}  // namespace layer_bench
