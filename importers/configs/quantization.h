#pragma once

#include <string>
#include <vector>

#include "support/value.h"

namespace layer_bench::configs {

// What a config's `quantization_config` means for its family's network.
struct Quantization {
  Record params;                     // the formats of its groups of products, and `group_size`
  std::vector<std::string> remarks;  // on what is left out
};

// Throws InputError, which names the key, for a scheme that is not modelled.
Quantization read_quantization(const Value& config, std::int64_t layers);

}  // namespace layer_bench::configs
