#pragma once

#include <optional>
#include <vector>

#include "layers/cuda/cudnn_descriptor.h"
#include "layers/cuda/gemm_problem.h"
#include "layers/cuda/target.h"
#include "layers/kernels/jobs.h"
#include "layers/ops/attention.h"
#include "layers/ops/conv.h"
#include "layers/ops/fused.h"
#include "layers/ops/gradients.h"
#include "layers/ops/norms.h"
#include "layers/ops/pool.h"
#include "layers/planner.h"

// Layers as graphs of cuDNN operations, and the engines that run them.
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
  bool forbids_tensor_cores = false;        // they would make fp32 into TF32
  std::vector<float> scalars;               // passed by value; an int32 goes as its bits
  std::optional<std::size_t> unread_input;  // among those in `inputs`
};

cudnnDataType_t data_type_of(DType dtype);
Descriptor tensor_descriptor(std::int64_t uid, cudnnDataType_t type, const Shape& shape,
                             const Shape& strides);
// The function is not finalized, so that its constants can still be set.
Descriptor pointwise_function(cudnnPointwiseMode_t mode,
                              cudnnDataType_t precision = CUDNN_DATA_FLOAT);
Descriptor pointwise_operation(Descriptor function, const std::vector<Descriptor>& operands,
                               const Descriptor& result);
// It sums in fp32, and is not finalized.
Descriptor matmul_operation(const Descriptor& left, const Descriptor& right,
                            const Descriptor& result);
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

// Throws Unsupported, with the reason, unless cuDNN of that version is known to run the layer right
// in its fused attention.
void expect_fusable(const Attention& attention, int compute_capability, std::size_t version);

Graph attention_graph(const Attention& attention);

// Norms, softmax and reductions. Each throws Unsupported, with the reason, for a layer that cuDNN
// has no way to run.
Graph row_norm_graph(const RowNorm& norm);
Graph group_norm_graph(const GroupNorm& norm, bool channels_last);

// These take the tensors in the layouts that the job was made for, which the caller must fill in.
// A reduction's engines add to their output, so it must hold the reduction's identity.
Graph reduction_graph(const Reduction& job);
Candidate cudnn_softmax(const AxisNorm& job, const Target& target);

// The first `wanted` engines that cuDNN's heuristics offer for the graph and whose plans build.
// Throws Unsupported if there is none.
std::vector<Candidate> cudnn_candidates(const Graph& graph, const Target& target,
                                        std::size_t wanted);

}  // namespace layer_bench::cuda
