#pragma once

#include <string>
#include <vector>

#include "support/value.h"

// Why a case's time may have changed, from its diagnostics before and after. A diagnostic that
// either lacks says nothing.
namespace layer_bench {

// Another shape, engine, kernel or layout.
std::vector<std::string> changes_of_kernel(const Record& before, const Record& after);

// Those, and the counters that moved as the time did.
std::vector<std::string> causes_in_rows(const Record& before, const Record& after,
                                        double time_ratio);

// Those, and the versions and variables that changed for the whole run.
std::vector<std::string> causes_of(const Record& before, const Record& after, double time_ratio);

// "+12.3%" for 1.123
std::string change_text(double ratio);

}  // namespace layer_bench
