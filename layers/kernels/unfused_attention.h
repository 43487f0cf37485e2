#pragma once

#include "layers/kernels/decoder_kernels.h"
#include "layers/ops/attention.h"

namespace layer_bench {

// Attention as the planner's two products, with a kernel of ours between them. It takes as many
// rows at a time as have scores of at most `most_score_bytes`, which lie in the workspace. Throws
// Unsupported if the planner lacks a product.
Candidate plan_unfused_attention(const Attention& op, const Planner& planner,
                                 const std::shared_ptr<const DecoderKernels>& kernels,
                                 std::int64_t most_score_bytes);

}  // namespace layer_bench
