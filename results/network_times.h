#pragma once

#include "results/summary.h"

namespace layer_bench {

// Each variant's total, and a profile's time end to end, in the form of a case, so that a history
// can follow them. A shard or a run that was cut off has none. A total over a selection is named
// after its ops, as "vgg19/fp32/auto/b1 (conv)", so that it is never set beside the whole.
std::vector<CaseSummary> network_times(const Summary& run);

}  // namespace layer_bench
