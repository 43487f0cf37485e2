#pragma once

#include <vector>

#include "layers/cuda/cudnn_graphs.h"
#include "layers/cuda/target.h"

namespace layer_bench::cuda {

// The first `wanted` engines that cuDNN's heuristics offer for the graph and whose plans build.
// Throws Unsupported if there is none.
std::vector<Candidate> cudnn_candidates(const Graph& graph, const Target& target,
                                        std::size_t wanted);

}  // namespace layer_bench::cuda
