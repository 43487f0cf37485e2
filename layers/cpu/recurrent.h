#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include <optional>

#include "layers/ops/recurrent.h"
#include "layers/planner.h"

// LSTM and GRU layers, by oneDNN's RNN primitives.
namespace layer_bench::cpu {

// Throws dnnl::error if oneDNN has no implementation for the layer.
Candidate plan_recurrent(const Recurrent& op, const dnnl::stream& stream);

// The copy of plain weights to the layout that such a candidate asks for. None for another layout.
std::optional<Candidate> plan_weight_packing(const Layout& from, const Layout& to);

}  // namespace layer_bench::cpu
