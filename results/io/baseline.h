#pragma once

#include <string>
#include <string_view>

#include "results/summary.h"

// A summary as a text file for git: a header, a sorted line for each case, and a line for each
// variant.
namespace layer_bench {

std::string baseline_text(const Summary& summary);

// It may still be damaged.
bool is_baseline(std::string_view text);

// Throws InputError, with the line.
Summary read_baseline(const std::string& text, const std::string& origin);

}  // namespace layer_bench
