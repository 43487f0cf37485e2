#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "layers/network.h"
#include "layers/ops/weight_format.h"
#include "layers/yaml/document.h"

namespace layer_bench {

// What a run asks of a network file.
struct NetworkSettings {
  std::optional<std::int64_t> batch;    // none for the file's own
  std::optional<DType> dtype;           // likewise
  Record params;                        // in place of the file's defaults
  Pass pass = Pass::kForward;           // of the layers that pin none
  std::optional<WeightFormat> weights;  // in place of each product's own, unless that is `none`
};

// Expands the blocks and loops of a parsed file, and infers every shape. A mistake throws
// InputError with its file and line. `default_name` serves if the file gives none.
Network read_network(const yaml::Node& root, const std::string& default_name,
                     const NetworkSettings& settings);

}  // namespace layer_bench
