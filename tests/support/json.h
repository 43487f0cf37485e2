#pragma once

#include <string>

#include "support/value.h"

namespace layer_bench::testing {

// Throws unless the text is strict JSON.
Value parse_json(const std::string& text);

// The value at a path such as "benchmarks.0.layer.name"; unknown if there is none.
Value at(const Value& root, const std::string& path);

// These throw if it has another type.
double number_at(const Value& root, const std::string& path);
List list_at(const Value& root, const std::string& path);

// The value at that path in each row of a run file.
List of_each_row(const std::string& run, const std::string& path);

}  // namespace layer_bench::testing
