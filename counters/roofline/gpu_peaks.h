#pragma once

#include <filesystem>

#include "counters/roofline/peaks.h"
#include "layers/device.h"
#include "layers/yaml/document.h"

namespace layer_bench {

// From the GPU's highest clocks, its bus, and what one multiprocessor of its kind does in a cycle,
// which the table gives. Throws InputError for a mistake anywhere in the table.
Peaks gpu_peaks(const DeviceDescription& device, const yaml::Node& table);

// With the table that is shipped, configs/gpu_peaks.yaml.
Peaks gpu_peaks(const DeviceDescription& device);
std::filesystem::path gpu_peaks_file();

}  // namespace layer_bench
