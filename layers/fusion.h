#pragma once

#include "layers/network.h"

namespace layer_bench {

enum class Fusion : std::uint8_t {
  kMarked,  // only the layers that have `fused: true`
  kAll,
};

// With kAll, ops that were written in pieces first become one layer: see fusion_patterns.h. Then
// each conv and dense layer takes in what follows it, as long as nothing else reads in between.
// Biases and batch norms go into its weights; activations and one residual add make it a `Fused`.
// It keeps its name, and takes the place of the last of its `parts`.
Network fused(Network network, Fusion how = Fusion::kAll);

// Whether a part of a fused layer went into its weights and its bias.
bool is_folded(const Layer& part, const Layer& head);

}  // namespace layer_bench
