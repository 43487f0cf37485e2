#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include <vector>

#include "layers/cpu/descriptors.h"

// Which oneDNN primitive runs each op.
namespace layer_bench::cpu {

struct Primitive {
  dnnl::primitive_desc_base descriptor;
  std::vector<int> inputs;  // the DNNL_ARG_* of each of the op's inputs, in their order
  bool is_plain = false;    // the op's tensors are row-major, whatever strides oneDNN sees
  Descriptor scales;        // of an 8-bit op; oneDNN cannot be asked for it
  // If set, the op orders the weights' dimensions like this, and oneDNN does not.
  std::vector<int> weight_axes;
};

// False for the ops that the general kernels run.
bool has_primitive(const Op& op);

// Throws dnnl::error if oneDNN has no implementation.
Primitive describe_primitive(const dnnl::engine& engine, const Op& op, LayoutChoice layout);

Primitive describe_reorder(const dnnl::engine& engine, const Descriptor& from,
                           const Descriptor& to);

}  // namespace layer_bench::cpu
