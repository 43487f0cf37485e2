#pragma once

#include <string>

#include "support/value.h"

namespace layer_bench {

// Every release reads the formats from 1 to its newest. Throws InputError for any other, in which
// `what` is the subject: "run.json: the run".
void expect_readable_format(const std::string& what, const Value& format, int newest);

}  // namespace layer_bench
