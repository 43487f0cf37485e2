#pragma once

#include <string>

#include "importers/networks/imported_network.h"

// Lists of benchdnn's problem descriptors.
namespace layer_bench {

bool is_shape_list(const std::string& text);

// Each problem is a layer that stands alone. Throws InputError, which names the line.
ImportedNetwork read_shape_list(const std::string& text, const std::string& origin,
                                bool is_transposed);

}  // namespace layer_bench
