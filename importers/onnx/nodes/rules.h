#pragma once

#include <functional>
#include <map>
#include <string>

#include "importers/onnx/translation.h"

// What each of ONNX's ops becomes.
namespace layer_bench::onnx {

constexpr auto kNoSuchOp = "there is no such op here";
constexpr auto kNoZeroPoints = "the zero points of its narrow weights are left out";

// Stands for an infinity that only has to lose every comparison: fp16's largest number.
constexpr double kAsInfinity = 65504;

// Gives the node's first outputs.
using Rule = std::function<Flows(Translation&)>;
using Rules = std::map<std::string, Rule>;

Rules attention_rules();
Rules constant_rules();
Rules copy_rules();
Rules indexing_rules();
Rules language_rules();
Rules map_rules();  // with those of every operator that an OpKind names
Rules norm_rules();
Rules product_rules();
Rules recurrent_rules();
Rules window_rules();

// The parts of those that ONNX Runtime's own ops are made of. A dense layer's weights are out by in
// channels, and may be followed by a bias.
Flow add_dense(Translation& node, const Flow& data, const Flows& parameters,
               Record attributes = {});
Rules runtime_attention_rules();
Rules runtime_language_rules();

// Of ONNX Runtime's own ops, which libonnx does not know: those that we translate, by their domain,
std::map<std::string, Rules> runtime_rules();
// and what is known of the outputs of those that are refused.
Tensor runtime_output(const Translation& node, std::size_t output);

}  // namespace layer_bench::onnx
