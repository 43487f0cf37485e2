#include "layers/cuda/stream_capture.h"

#include <cudaTypedefs.h>
#include <fmt/format.h>

#include <memory>

#include "layers/cuda/check.h"

namespace layer_bench::cuda {
namespace {

// The runtime cannot describe the kernels of other libraries, but the driver can. Linking it would
// keep the module from loading on a machine that has none.
template <class Function>
void call_driver(const char* name, unsigned cuda_version, auto... arguments) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, cuda_version, cudaEnableDefault), name);
  if (address == nullptr) throw std::runtime_error(fmt::format("the driver has no {}", name));
  const CUresult status = reinterpret_cast<Function>(address)(arguments...);
  if (status != CUDA_SUCCESS) {
    throw std::runtime_error(fmt::format("{} gave error {}", name, fmt::underlying(status)));
  }
}

std::vector<cudaGraphNode_t> kernel_nodes(const CapturedGraph& graph) {
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph.get(), nullptr, &count), "cudaGraphGetNodes");
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check(cudaGraphGetNodes(graph.get(), nodes.data(), &count), "cudaGraphGetNodes");
  std::erase_if(nodes, [](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type), "cudaGraphNodeGetType");
    return type != cudaGraphNodeTypeKernel;
  });
  return nodes;
}

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  call_driver<PFN_cuFuncGetAttribute_v2020>("cuFuncGetAttribute", 2020, &value, attribute,
                                            function);
  return value;
}

// Empty before driver 545, which cannot tell.
std::string name_of(CUfunction function) {
  constexpr int kSince = 12030;
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  const char* name = "";
  if (driver >= kSince) {
    call_driver<PFN_cuFuncGetName_v12030>("cuFuncGetName", kSince, &name, function);
  }
  return name;
}

std::array<int, 3> dimensions(unsigned x, unsigned y, unsigned z) {
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

InspectedLaunch inspect(cudaGraphNode_t node, const GpuDescription& gpu) {
  constexpr int kWarp = 32;
  CUDA_KERNEL_NODE_PARAMS_v2 params{};
  call_driver<PFN_cuGraphKernelNodeGetParams_v12000>("cuGraphKernelNodeGetParams", 12000, node,
                                                     &params);
  CUfunction function = params.func;
  if (function == nullptr) {
    call_driver<PFN_cuKernelGetFunction_v12000>("cuKernelGetFunction", 12000, &function,
                                                params.kern);
  }
  const auto threads = static_cast<int>(params.blockDimX * params.blockDimY * params.blockDimZ);
  int blocks = 0;
  call_driver<PFN_cuOccupancyMaxActiveBlocksPerMultiprocessor_v6050>(
      "cuOccupancyMaxActiveBlocksPerMultiprocessor", 6050, &blocks, function, threads,
      params.sharedMemBytes);
  const int warps = blocks * ((threads + kWarp - 1) / kWarp);
  return {.launch = {.name = name_of(function),
                     .grid = dimensions(params.gridDimX, params.gridDimY, params.gridDimZ),
                     .block = dimensions(params.blockDimX, params.blockDimY, params.blockDimZ),
                     .registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
                     .shared_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) +
                                     static_cast<int>(params.sharedMemBytes)},
          .theoretical_occupancy = 100.0 * warps * kWarp / gpu.threads_per_multiprocessor};
}

}  // namespace

CapturedGraph capture(const Kernel& kernel, cudaStream_t stream) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  try {
    kernel();
  } catch (...) {
    cudaGraph_t graph = nullptr;
    cudaStreamEndCapture(stream, &graph);  // its error would hide the cause
    const CapturedGraph dropped(graph);
    cudaGetLastError();
    throw;
  }
  return own<CapturedGraph>([&](auto* graph) {
    const cudaError_t status = cudaStreamEndCapture(stream, graph);
    if (status != cudaErrorStreamCaptureUnjoined) return check(status, "cudaStreamEndCapture");
    cudaGetLastError();
    throw UnjoinedStream(cudaGetErrorString(status));
  });
}

Kernel as_one_launch(const Kernel& kernel, cudaStream_t stream) {
  const CapturedGraph graph = capture(kernel, stream);
  const std::shared_ptr executable =
      own<Owned<cudaGraphExec_t, cudaGraphExecDestroy>>([&](auto* created) {
        check(cudaGraphInstantiate(created, graph.get(), 0), "cudaGraphInstantiate");
      });
  return
      [executable, stream] { check(cudaGraphLaunch(executable.get(), stream), "cudaGraphLaunch"); };
}

std::vector<InspectedLaunch> inspect_launches(const Kernel& kernel, cudaStream_t stream,
                                              const GpuDescription& gpu) {
  const CapturedGraph graph = capture(kernel, stream);
  std::vector<InspectedLaunch> launches;
  for (cudaGraphNode_t node : kernel_nodes(graph)) launches.push_back(inspect(node, gpu));
  return launches;
}

}  // namespace layer_bench::cuda
