#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "counters/roofline/peaks.h"
#include "layers/device.h"

// Keeps a CPU's probed peaks, so that all the runs on one machine share a roofline.
namespace layer_bench {

// In the user's cache folder, named after the host, the processor and the number of threads. Empty
// if the user has no such folder.
std::filesystem::path peaks_cache_file(const DeviceDescription& device);

// Nothing if the file is missing, damaged or of another format, since probing replaces it.
std::optional<Peaks> load_peaks(const std::filesystem::path& file);

// Throws if the file cannot be written.
void save_peaks(const Peaks& peaks, const std::filesystem::path& file);

}  // namespace layer_bench
