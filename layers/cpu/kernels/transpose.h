#pragma once

#include "layers/kernels/jobs.h"
#include "layers/planner.h"

namespace layer_bench::cpu {

// Runs a strided copy whose input is dense along another axis than its output, in square blocks.
// False, with nothing done, for any other copy, or one that is too narrow for that.
bool transpose_in_blocks(const StridedCopy& job, const Binding& binding);

}  // namespace layer_bench::cpu
