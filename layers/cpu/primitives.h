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
};

// Throws dnnl::error if oneDNN has no implementation, and Unsupported if the op has no mapping.
Primitive describe_primitive(const dnnl::engine& engine, const Op& op, LayoutChoice layout);

Primitive describe_reorder(const dnnl::engine& engine, const Descriptor& from,
                           const Descriptor& to);

}  // namespace layer_bench::cpu
