#pragma once

#include <memory>
#include <string>

#include "layers/device.h"

namespace layer_bench {

// Loads a backend's module and opens a device: "cpu", "cuda", "cuda:N", or "auto", which is the GPU
// if there is one. Throws InputError if it cannot be used.
std::unique_ptr<Device> open_device(const std::string& name, int threads);

}  // namespace layer_bench
