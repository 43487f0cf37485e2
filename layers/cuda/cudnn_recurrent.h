#pragma once

#include "layers/cuda/target.h"
#include "layers/ops/recurrent.h"
#include "layers/planner.h"

namespace layer_bench::cuda {

// By cuDNN's RNN interface, since its graphs have no recurrence. Throws Unsupported for a layer
// that it lacks. For a described GPU, the size of the workspace is not known.
Candidate cudnn_recurrent(const Recurrent& op, const Target& target);

}  // namespace layer_bench::cuda
