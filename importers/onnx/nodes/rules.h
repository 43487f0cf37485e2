#pragma once

#include <functional>
#include <map>
#include <string>

#include "importers/onnx/translation.h"

// What each of ONNX's ops becomes.
namespace layer_bench::onnx {

constexpr auto kNoSuchOp = "there is no such op here";

// Gives the node's first outputs.
using Rule = std::function<Flows(Translation&)>;
using Rules = std::map<std::string, Rule>;

Rules constant_rules();
Rules copy_rules();
Rules map_rules();  // with those of every operator that an OpKind names
Rules norm_rules();
Rules product_rules();
Rules window_rules();

// Of ONNX Runtime's own ops, which libonnx does not know: those that are one of our layers,
Rules runtime_rules();
// and what is known of the outputs of others. It may add steps, which the caller drops.
Tensor runtime_output(Translation& node, std::size_t output);

}  // namespace layer_bench::onnx
