#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "layers/kernels/general_kernels.h"
#include "layers/ops/attention.h"
#include "layers/ops/einsum.h"
#include "layers/ops/fused.h"
#include "layers/planner.h"

// Candidates that run several kernels in a row, where no library has one for the whole op.
namespace layer_bench {

// Runs `next`, which must need no workspace, in place on the output of each candidate. Its second
// input, if it has one, comes after the candidate's own.
std::vector<Candidate> followed_by(const Candidate& next, std::vector<Candidate> candidates);

// The candidates of a fused op's head, with a kernel from `plan_step` for each of its steps.
std::vector<Candidate> with_steps_apart(const Fused& fused, std::vector<Candidate> heads,
                                        const std::function<Candidate(const Op&)>& plan_step);

// Attention as four kernels, with its scores in the workspace: the planner's two products, a
// softmax, and a general kernel that scales and masks. Throws Unsupported if it lacks one of them.
Candidate plan_unfused_attention(const Attention& op, const Planner& planner,
                                 const std::shared_ptr<const GeneralKernels>& kernels,
                                 const std::function<Candidate(const Op&)>& plan_softmax);

// The op's steps, each by a kernel from `plan_step`, with their results in the workspace.
Candidate plan_einsum(const Einsum& op, const std::function<Candidate(const Op&)>& plan_step);

}  // namespace layer_bench
