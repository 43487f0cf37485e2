#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importers/onnx/model.h"
#include "layers/ops/op.h"

// A model at fixed sizes, as a list of our ops.
namespace layer_bench::onnx {

// A tensor, with where it comes from.
struct Flow : Tensor {
  // Each throws Unsupported if it is unknown.
  const Shape& sizes() const;
  DType dtype() const;

  std::int64_t rank() const { return std::ssize(sizes()); }
  std::int64_t elements() const { return product(sizes()); }
  // We hold a scalar as one element.
  Shape own_shape() const { return sizes().empty() ? Shape{1} : sizes(); }

  std::optional<std::size_t> step;  // none for an input or a constant, which go by their names
  std::size_t output = 0;
  bool is_constant = false;
  bool is_weight = false;
  bool is_image = false;           // of a convolution's kind, for which a layout means something
  std::optional<DType> quantized;  // it is held in 8 bits, though the model has dequantised it
  std::int64_t packed_bytes = 0;   // of weights that the file holds in 4 bits, with their scales
  Record packing;                  // of narrow weights: the attributes that a dense layer then has
  std::vector<Flow> items;         // if it is a sequence of tensors
  std::string lost_at;             // the node after which its shape is unknown
};

using Flows = std::vector<Flow>;

struct Step {
  const Node* node = nullptr;
  std::string kind;  // with `attributes`, as in a network file
  Record attributes;
  Flows inputs;
  Flows parameters;  // the op's further inputs, which a network file leaves unnamed
  std::shared_ptr<const Op> op;
  bool is_row_major = false;  // it has four dimensions, but they are no image's
  bool is_fused = false;      // into the step before, in the model itself
};

// A node was refused, and has one size where it needs the other.
struct Misfit {
  std::size_t nodes_before = 0;
  std::int64_t has = 0;
  std::int64_t needs = 0;
};

struct Program {
  std::vector<Step> steps;
  std::map<std::string, Flow> flows;  // by the model's names
  // Why it does the model's work but would not give its values; empty if it would.
  std::string why_inexact;
  Record choices;  // what only a run would tell, and --set may give, with its default
  Record assumed;  // the choices that it did not give, and the shapes that were guessed
  std::int64_t folded_macs = 0;  // of the products whose inputs are all constant
  std::set<std::string> notes;
  std::optional<Misfit> misfit;  // the first
};

}  // namespace layer_bench::onnx
