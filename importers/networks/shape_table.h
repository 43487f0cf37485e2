#pragma once

#include <string>

#include "importers/networks/imported_network.h"

// Tables of shapes, with a layer in each row, as spreadsheets save them.
namespace layer_bench {

// By a header among its first lines.
bool is_shape_table(const std::string& text);

// Throws InputError, which names the line.
ImportedNetwork read_shape_table(const std::string& text, const std::string& origin);

}  // namespace layer_bench
