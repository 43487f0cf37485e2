#pragma once

#include <string>
#include <vector>

#include "layers/device.h"
#include "tests/support/dice.h"

// One list of layers that every backend must get right.
namespace layer_bench::testing {

std::string sample_layers_file();
// A network that every backend must get right, fused or not.
std::string sample_network_file();
// One of the small configs of language models, or the table of their counts.
std::string sample_model_file(const std::string& name);
// Each is what goes between a layer's braces in that file.
std::vector<std::string> listed_sample_layers();
// The listed layers, and one for each elementwise op that the file lacks.
std::vector<std::string> sample_layers();

// A slice, a concat, a split, an upsample, a broadcast or a reduction, with sizes up to `largest`.
std::string random_general_layer(Dice& dice, std::int64_t largest);

// A ranking, a running sum, a roll, a gather or a scatter, along an axis of up to `longest`.
std::string random_data_layer(Dice& dice, std::int64_t longest);

// Plans, binds, runs and checks the op. Gives "" if it was right, and otherwise what went wrong.
std::string try_op(Device& device, const Op& op, LayoutChoice layout);

// With random transposes and broadcasts.
std::string random_matmul(Dice& dice);

}  // namespace layer_bench::testing
