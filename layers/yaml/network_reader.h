#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "layers/network.h"
#include "layers/yaml/document.h"

namespace layer_bench {

// What a run asks of a network file.
struct NetworkSettings {
  std::int64_t batch = 1;
  std::optional<DType> dtype;  // none for the file's own
  Record params;               // in place of the file's defaults
};

// Expands the blocks and loops of a parsed file, and infers every shape. A mistake throws
// InputError with its file and line. `default_name` serves if the file gives none.
Network read_network(const yaml::Node& root, const std::string& default_name,
                     const NetworkSettings& settings);

}  // namespace layer_bench
