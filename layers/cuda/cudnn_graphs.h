#pragma once

#include <vector>

#include "layers/cuda/cudnn_descriptor.h"
#include "layers/cuda/gemm_problem.h"
#include "layers/ops/conv.h"
#include "layers/ops/conv_transpose.h"
#include "layers/ops/fused.h"
#include "layers/ops/gradients.h"
#include "layers/ops/pool.h"
#include "layers/planner.h"

// Layers as cuDNN operations.
namespace layer_bench::cuda {

// How a graph names the op's tensors.
constexpr std::int64_t input_uid(std::size_t input) { return static_cast<std::int64_t>(input) + 1; }
constexpr std::int64_t kOutputUid = 100;
constexpr std::int64_t kFirstScalarUid = 150;
constexpr std::int64_t kFirstVirtualUid = 200;

struct Graph {
  std::string name;
  std::vector<Descriptor> operations;
  std::vector<Layout> inputs;  // of the op's first inputs; the graph does not read any others
  Layout output;
  bool forbids_tensor_cores = false;  // they would make fp32 into TF32
  std::vector<float> scalars;         // passed by value
};

cudnnDataType_t data_type_of(DType dtype);
Descriptor tensor_descriptor(std::int64_t uid, cudnnDataType_t type, const Shape& shape,
                             const Shape& strides);
// Over each dimension that is 1 in the result, in fp32.
Descriptor reduction_operation(cudnnReduceTensorOp_t how, const Descriptor& values,
                               const Descriptor& result);

Graph conv_graph(const Conv& conv, bool channels_last, bool with_bias);
Graph fused_conv_graph(const Conv& conv, const Fused::Steps& then, bool channels_last);
// A product of two 8-bit matrices as a 1x1 convolution, which takes any of their scales.
Graph product_graph(const Op& op, const GemmProblem& product);
Graph conv_transpose_graph(const ConvTranspose& conv, bool channels_last);  // without its bias
Graph conv_gradient_graph(const ConvGradient& gradient, bool channels_last);
Graph pool_graph(const Pool& pool, bool channels_last);

}  // namespace layer_bench::cuda
