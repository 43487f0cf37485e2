#pragma once

#include "layers/ops/channelwise.h"
#include "layers/planner.h"

namespace layer_bench::cpu {

// Our own kernel, for fp32. oneDNN's is several times slower on 16 channels in NHWC.
Candidate plan_own_batch_norm(const BatchNorm& op, bool channels_last);

}  // namespace layer_bench::cpu
