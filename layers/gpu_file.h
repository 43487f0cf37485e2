#pragma once

#include <string>

#include "layers/device.h"
#include "layers/yaml/document.h"

// A GPU's description as YAML. docs/plan.md has the format.
namespace layer_bench {

DeviceDescription read_gpu(const yaml::Node& root);

std::string gpu_yaml(const DeviceDescription& device, const std::string& source);

}  // namespace layer_bench
