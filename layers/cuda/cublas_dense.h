#pragma once

#include <vector>

#include "layers/cuda/target.h"
#include "layers/ops/dense.h"
#include "layers/planner.h"

namespace layer_bench::cuda {

// Up to `wanted` of cuBLASLt's algorithms. Its heuristics need a real GPU, so a described one gets
// a single candidate that names no algorithm and has the largest workspace.
std::vector<Candidate> dense_candidates(const Dense& dense, const Target& target,
                                        std::size_t wanted);

}  // namespace layer_bench::cuda
