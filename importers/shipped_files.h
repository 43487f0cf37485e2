#pragma once

#include <filesystem>

#include "layers/device.h"

namespace layer_bench {

// `kind` is "network", "sweep" or "device".
std::vector<std::string> shipped_names(const std::string& kind);

// A shipped name wins over a file of that name in the folder, which "./" selects.
std::filesystem::path find_file(const std::string& kind, const std::string& word,
                                const std::filesystem::path& folder);

// A shipped GPU's name, or a file.
DeviceDescription load_gpu(const std::string& word);

}  // namespace layer_bench
