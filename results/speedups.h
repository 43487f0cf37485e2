#pragma once

#include "results/totals.h"

namespace layer_bench {

// What a user's kernel comes to in its variant: the geometric mean of its speedups, the worst, and
// the total with the library's kernels and with it. Empty if no layer has a speedup.
std::string speedup_text(const Variant& variant,
                         const std::function<LayerTime(const Member&)>& time_of,
                         const std::function<std::optional<double>(const Member&)>& speedup_of);

}  // namespace layer_bench
