#pragma once

#include <string>

#include "analysis/regressions/comparison.h"

namespace layer_bench {

// A test for each case. It fails if the case fails the gate, and is skipped if it has no verdict on
// its time.
std::string junit_xml(const Comparison& comparison);

}  // namespace layer_bench
