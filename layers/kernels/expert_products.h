#pragma once

#include "layers/ops/grouped_dense.h"
#include "layers/planner.h"

namespace layer_bench {

// One of the planner's products for each expert that is used, with that expert's weights in the
// layout that its product wants. Throws Unsupported if the planner lacks one.
Candidate plan_expert_products(const GroupedDense& op, const Planner& planner);

}  // namespace layer_bench
