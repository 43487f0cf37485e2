#pragma once

#include "benchmarks/measure/sampling.h"
#include "counters/readings.h"

namespace layer_bench {

// Times the two in turns, so that a change of the machine's speed falls on both. Gives `speedup`,
// the median of the library's time over the user's, and the ends of its 95% interval.
Counters speedup_in_turns(const SampledKernel& users, const SampledKernel& librarys);

}  // namespace layer_bench
