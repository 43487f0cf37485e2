#pragma once

#include <cublasLt.h>

#include <string>
#include <vector>

#include "layers/cuda/gemm_problem.h"
#include "layers/cuda/target.h"
#include "layers/planner.h"
#include "support/errors.h"

namespace layer_bench::cuda {

inline void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string message = std::string(call) + ": " + cublasLtGetStatusName(status);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) throw Unsupported(message);
  throw std::runtime_error(message);
}

// Up to `wanted` of cuBLASLt's algorithms. Its heuristics need a real GPU, so a described one gets
// a single candidate that names no algorithm and has the largest workspace. Throws Unsupported if
// there is none.
std::vector<Candidate> gemm_candidates(const Op& op, const GemmProblem& problem,
                                       const Target& target, std::size_t wanted);

}  // namespace layer_bench::cuda
