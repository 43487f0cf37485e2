#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include <optional>
#include <vector>

#include "layers/cpu/descriptors.h"

// Which oneDNN primitive runs each op.
namespace layer_bench::cpu {

struct Primitive {
  dnnl::primitive_desc_base descriptor;
  std::vector<int> inputs;  // the DNNL_ARG_* of each of the op's inputs, in their order
  int output = DNNL_ARG_DST;
  bool is_plain = false;  // the op's tensors are row-major, whatever strides oneDNN sees
  Descriptor scales;      // of an 8-bit op; oneDNN cannot be asked for it
  // If set, the op orders the weights' dimensions like this, and oneDNN does not.
  std::vector<int> weight_axes;
  dnnl::primitive_desc_base forward;  // which a backward pass reads again for its next engine
};

// Those of every primitive. The caller owns the workspace, so that a launch allocates nothing. The
// math mode is spelled out because an environment variable could turn fp32 into a narrower type.
dnnl::primitive_attr attributes();

// None for an op that is left to the general kernels. Throws dnnl::error if oneDNN has the
// primitive, but no implementation for this layer.
std::optional<Primitive> describe_primitive(const dnnl::engine& engine, const Op& op,
                                            LayoutChoice layout);

// Otherwise oneDNN has only portable code for that type, which is a hundred times slower.
bool has_quick_reorder(const dnnl::engine& engine, DType dtype);

Primitive describe_reorder(const dnnl::engine& engine, const Descriptor& from,
                           const Descriptor& to);

}  // namespace layer_bench::cpu
