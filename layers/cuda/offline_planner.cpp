#include <fmt/format.h>

#include "layers/cuda/cuda_planner.h"
#include "layers/cuda/target.h"
#include "layers/device.h"
#include "layers/ops/conv.h"

namespace layer_bench {
namespace {

// cuDNN does not say when it cannot compile, but only a compiled engine runs this layer on Hopper.
bool compiles_engines(DeviceDescription device) {
  device.gpu.compute_capability = 90;
  device.gpu.shared_bytes_per_block = 232448;
  const Conv conv({.shape = {1, 32, 8, 8}, .dtype = DType::kFp8},
                  Attributes({{"channels", 32}, {"kernel", 1}}));
  return !cuda::CudaPlanner(cuda::described_target(device)).plan({.op = &conv}).candidates.empty();
}

}  // namespace

void layer_bench_open_planner(const DeviceDescription& target, OfflinePlanner& opened) {
  opened.versions = cuda::library_versions();
  opened.cudnn_library = cuda::cudnn_library();
  const bool supports_volta = CUDART_VERSION < 13000 && cudnnGetVersion() < 91100;
  if (target.gpu.compute_capability < (supports_volta ? 70 : 75)) {
    opened.shortfall = fmt::format(
        "no engine is given: these libraries do not support sm_{}; CUDA 12 with cuDNN 9.10 goes "
        "back to sm_70",
        target.gpu.compute_capability);
    return;
  }
  const cuda::Target described = cuda::described_target(target);
  opened.planner = std::make_unique<cuda::CudaPlanner>(described);
  if (compiles_engines(target)) return;
  if (const std::string mismatch = cuda::cudnn_mismatch(); !mismatch.empty()) {
    opened.shortfall = "cuDNN leaves out the engines that it compiles at run time: " + mismatch;
  } else {
    opened.shortfall =
        "cuDNN leaves out the engines that it compiles at run time, so a GPU may get others; they "
        "need NVRTC and a driver's libcuda.so.1 on LD_LIBRARY_PATH. A checkout's ./layer_bench "
        "plan installs conda-forge's cuda-compat for that";
  }
}

}  // namespace layer_bench
