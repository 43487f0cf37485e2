// CUDA graphs, and what the driver says about their kernels.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <map>
#include <utility>

#include "tests/doubles/gpu/stream.h"

struct CUgraph_st {
  std::vector<layer_bench::gpu_double::Launch> launches;
};

struct CUgraphExec_st {
  CUgraph_st graph;
};

namespace layer_bench::gpu_double {
namespace {

// Nodes and functions both point to a launch.
const Launch& launch_of(const void* handle) { return *static_cast<const Launch*>(handle); }

CUresult node_params(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v2* params) {
  *params = {reinterpret_cast<CUfunction>(node),
             launch_of(node).blocks,
             1,
             1,
             launch_of(node).threads,
             1,
             1};
  return CUDA_SUCCESS;
}

CUresult function_name(const char** name, CUfunction function) {
  *name = launch_of(function).name;
  return CUDA_SUCCESS;
}

CUresult function_attribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 40 : 512;
  return CUDA_SUCCESS;
}

CUresult resident_blocks(int* blocks, CUfunction /*function*/, int /*threads*/,
                         std::size_t /*shared_bytes*/) {
  *blocks = 6;
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  require(!state().captured, "a capture was never ended");
  state().captured.emplace();
  state().captured_stream = stream;
  state().forked_streams.clear();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  const auto captured = std::exchange(state().captured, std::nullopt);
  if (!captured || has_fault("no_capture")) return cudaErrorStreamCaptureInvalidated;
  if (std::exchange(state().unjoined_stream, nullptr) != nullptr) {
    return cudaErrorStreamCaptureUnjoined;
  }
  *graph = new CUgraph_st{*captured};
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  if (has_fault("idle_graph")) return cudaSuccess;
  require(!has_fault("slow_when_attached") || !state().is_cupti_attached,
          "a network was timed after CUPTI had been attached");
  for (const Launch& each : executable->graph.launches) enqueue(each);
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) {
    nodes[i] = reinterpret_cast<cudaGraphNode_t>(&graph->launches.at(i));
  }
  *count = graph->launches.size();
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  const Launch::Kind kind = launch_of(node).kind;
  const auto transfer =
      kind == Launch::Kind::kMemset ? cudaGraphNodeTypeMemset : cudaGraphNodeTypeMemcpy;
  *type = kind == Launch::Kind::kKernel ? cudaGraphNodeTypeKernel : transfer;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  *address = std::map<std::string, void*>{
      {"cuGraphKernelNodeGetParams", reinterpret_cast<void*>(node_params)},
      {"cuFuncGetName", reinterpret_cast<void*>(function_name)},
      {"cuFuncGetAttribute", reinterpret_cast<void*>(function_attribute)},
      {"cuOccupancyMaxActiveBlocksPerMultiprocessor",
       reinterpret_cast<void*>(resident_blocks)}}[name];
  return cudaSuccess;
}

}  // extern "C"
}  // namespace layer_bench::gpu_double
