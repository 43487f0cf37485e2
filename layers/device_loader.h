#pragma once

#include <memory>
#include <string>

#include "layers/device.h"

namespace layer_bench {

// Loads a backend's module and opens a device: "cpu", "cuda", "cuda:N", or "auto", which is the GPU
// if there is one. Throws InputError if it cannot be used.
std::unique_ptr<Device> open_device(const std::string& name, int threads);

// Of "cuda" or "cuda:N"; none for any other name.
std::optional<int> gpu_ordinal(std::string_view name);

bool has_nvidia_driver();

// If the CUDA backend cannot be loaded, the result has no planner, and says why.
OfflinePlanner open_offline_planner(const DeviceDescription& target);

}  // namespace layer_bench
