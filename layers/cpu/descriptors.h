#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include "layers/planner.h"

// Between this project's tensors and layouts, and oneDNN's memory descriptors.
namespace layer_bench::cpu {

using Descriptor = dnnl::memory::desc;

Descriptor with_strides(const TensorSpec& tensor, const Shape& strides);
Descriptor row_major(const TensorSpec& tensor);
// Leaves the layout to the primitive.
Descriptor any_layout(const TensorSpec& tensor);
// Channels-last unless NCHW is asked for: it is what oneDNN's convolutions hand to other layers.
Descriptor image(const TensorSpec& tensor, LayoutChoice choice);

// Its `detail` is the descriptor. `choice` settles the name where NCHW and NHWC are the same.
Layout layout_of(const Descriptor& descriptor, LayoutChoice choice);

}  // namespace layer_bench::cpu
