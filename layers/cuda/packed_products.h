#pragma once

#include <vector>

#include "layers/cuda/target.h"
#include "layers/ops/grouped_dense.h"
#include "layers/ops/packed_dense.h"
#include "layers/planner.h"

// Products with narrow weights, and those of experts. Each function gives up to `wanted`
// candidates, or throws Unsupported with the reason.
namespace layer_bench::cuda {

// A kernel of ours rounds the activations to the weights' format, and cuBLASLt multiplies the two.
// `alignment` is as in a PlanRequest.
std::vector<Candidate> narrow_product_candidates(const PackedDense& op, const Target& target,
                                                 std::size_t wanted, std::int64_t alignment);

// cuDNN widens the weights as it loads them, so the activations keep their dtype.
std::vector<Candidate> widening_product_candidates(const PackedDense& op, const Target& target,
                                                   std::size_t wanted);

// All the experts in one kernel of cuDNN's, which widens any narrow weights.
std::vector<Candidate> grouped_product_candidates(const GroupedDense& op, const Target& target,
                                                  std::size_t wanted);

}  // namespace layer_bench::cuda
