#pragma once

#include <vector>

#include "layers/cuda/gemm_problem.h"
#include "layers/cuda/target.h"
#include "layers/planner.h"

namespace layer_bench::cuda {

// Up to `wanted` of cuBLASLt's algorithms. Its heuristics need a real GPU, so a described one gets
// a single candidate that names no algorithm and has the largest workspace. Throws Unsupported if
// there is none.
std::vector<Candidate> gemm_candidates(const Op& op, const GemmProblem& problem,
                                       const Target& target, std::size_t wanted);

}  // namespace layer_bench::cuda
