#pragma once

#include <string>

#include "support/value.h"

namespace layer_bench {

// Strict JSON on one line. Fields that are unknown or not finite are left out, and bytes that are
// not UTF-8 are replaced.
std::string to_json(const Value& value);

}  // namespace layer_bench
