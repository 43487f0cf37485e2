#pragma once

#include <memory>

#include "layers/kernels/general_kernels.h"
#include "layers/ops/attention.h"

namespace layer_bench {

// Attention as four kernels, with its scores in the workspace: the planner's two products, a
// softmax, and a general kernel that scales and masks. Throws Unsupported if it lacks one of them.
Candidate plan_unfused_attention(const Attention& op, const Planner& planner,
                                 const std::shared_ptr<const GeneralKernels>& kernels,
                                 const std::function<Candidate(const Op&)>& plan_softmax);

}  // namespace layer_bench
