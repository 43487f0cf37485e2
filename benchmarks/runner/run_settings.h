#pragma once

#include <span>
#include <string>

#include "benchmarks/cases/case.h"

namespace layer_bench {

// What rows must have in common to be of one run, though other processes or hosts measured them.

// Changes with the cases' names, their order and what they compute: "984 cases, 3f2a91c0".
std::string digest_of(std::span<const Case> cases);

// From a run's context. The host, the date and the GPU's place in the host are not among them.
Record run_settings_of(const Record& context);

}  // namespace layer_bench
