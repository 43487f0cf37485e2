#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/measure/measurement.h"

// What speaks against believing a measured time.
namespace layer_bench {

// Empty unless a user's kernel is quicker than DRAM can be, even with the probes' errors. Writes do
// not count, since they may end in the cache.
std::string impossible_time_of(const Case& asked, const Answer& answer, const RunFacts& facts);

bool is_slow_own_kernel(const Op& op, const Answer& answer, const Counters& counters);

// Empty if nothing speaks against the time.
std::string disturbance_of(const Answer& answer);

std::optional<double> clock_of(const Samples& samples);

// Unknown on a CPU.
std::optional<bool> is_throttled(const Samples& samples, const RunFacts& facts);

std::vector<std::string> warnings_for(const Case& asked, const Answer& answer,
                                      const Counters& counters, const RunFacts& facts);

}  // namespace layer_bench
