#pragma once

#include <vector>

#include "layers/ops/op_table.h"
#include "layers/yaml/scope.h"

// Our images are N, C, H, W, and Keras's and TensorFlow's N, H, W, C. These turn the shapes and
// axes of a layer in their words (see Dialect) into ours, and fail where it is unclear which were
// meant.
namespace layer_bench::yaml {

std::vector<Tensor> in_our_order(const Node& entry, const OpKind& kind, std::vector<Tensor> inputs,
                                 const Lookup& lookup);

// For the input that in_our_order gave.
void adapt_attributes(const Node& entry, const OpKind& kind, const Tensor& input,
                      Record& attributes);

AxisOrder order_of_output(const OpKind& kind, const Tensor& input, const Op& op);

}  // namespace layer_bench::yaml
