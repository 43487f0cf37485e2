#pragma once

#include "benchmarks/measure/graph/stored_values.h"
#include "importers/networks/imported_network.h"
#include "importers/onnx/program.h"

namespace layer_bench::onnx {

// With a number for every size. `inputs` gets the model's inputs that are not constant, in order.
ImportedNetwork network_of(const Model& model, const Program& program, const Flows& inputs);

// That network's weights and constants. Throws Unsupported if they would not give the model's
// values.
StoredValues values_of(const Model& model, const Program& program, const Flows& inputs);

}  // namespace layer_bench::onnx
