#pragma once

#include "layers/cuda/cudnn_graphs.h"
#include "layers/ops/attention.h"

namespace layer_bench::cuda {

// Throws Unsupported, with the reason, unless cuDNN of that version is known to run the layer right
// in its fused attention.
void expect_fusable(const Attention& attention, int compute_capability, std::size_t version);

Graph attention_graph(const Attention& attention);

}  // namespace layer_bench::cuda
