#pragma once

#include "benchmarks/measure/bound_layer.h"

// The ways in which a user's kernel can seem faster than it is. Each function throws WrongOutput,
// whose message names the cause, and otherwise leaves the inputs as they were.
namespace layer_bench {

// Of a kernel that has just been set up: a wrong or unwritten output, too little precision, changed
// inputs, work that outlasts the launch, and an output that does not follow the data.
void audit_first_launches(Device& device, const Op& op, const BoundLayer& layer);

// Of one that has been timed: whether it still computes, and as quickly on data that is new to it.
// Returns a warning if a check was not possible.
std::optional<std::string> audit_timed_launches(Device& device, const Op& op,
                                                const BoundLayer& layer);

}  // namespace layer_bench
