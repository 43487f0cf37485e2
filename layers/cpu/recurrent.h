#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include "layers/ops/recurrent.h"
#include "layers/planner.h"

// LSTM and GRU layers, by oneDNN's RNN primitives.
namespace layer_bench::cpu {

// Throws dnnl::error if oneDNN has no implementation for the layer.
Candidate plan_recurrent(const Recurrent& op, const dnnl::stream& stream);

}  // namespace layer_bench::cpu
