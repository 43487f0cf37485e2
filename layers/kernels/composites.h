#pragma once

#include <functional>
#include <vector>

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

// Those steps in place of the op, each by a kernel from `plan_step`, with their results in the
// workspace.
Candidate plan_steps(const Op& op, const std::vector<Einsum::Step>& steps,
                     const std::function<Candidate(const Op&)>& plan_step);

}  // namespace layer_bench
