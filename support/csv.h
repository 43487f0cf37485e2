#pragma once

#include <string>

#include "support/value.h"

namespace layer_bench {

// One line of RFC 4180 CSV, with its line feed. An unknown is an empty cell, and a list or a record
// is JSON.
std::string csv_line(const List& cells);

}  // namespace layer_bench
