#include "layers/cuda/target.h"

#include <fmt/format.h>

#include <cmath>

#include "layers/modules.h"

namespace layer_bench::cuda {
namespace {

// cuDNN and cuBLAS write 9.19.1 as 91901.
std::string version_text(std::size_t version) {
  return fmt::format("{}.{}.{}", version / 10000, version % 10000 / 100, version % 100);
}

}  // namespace

std::string cudnn_mismatch() {
  const std::size_t theirs = cudnnGetCudartVersion() / 1000;
  if (theirs == CUDART_VERSION / 1000) return "";
  return fmt::format("this cuDNN was built for CUDA {}, but layer_bench for CUDA {}", theirs,
                     CUDART_VERSION / 1000);
}

// cuDNN wants every key. Those with a number here are the same on every GPU since Volta.
Target described_target(const DeviceDescription& device) {
  const GpuDescription& gpu = device.gpu;
  const std::string json = fmt::format(
      R"({{"deviceName": "described", "deviceVer": {}, "driverVer": {}, "multiProcessorCount": {},
      "smClockRateKHz": {}, "memClockRateKHz": {}, "memoryBusWidth": {}, "totalGlobalMem": {},
      "l2CacheSize": {}, "maxThreadsPerSM": {}, "maxCtasPerSM": {},
      "maxSharedMemoryPerBlockOptin": {},
      "reservedSharedMemoryPerBlock": {}, "maxSharedMemoryPerBlock": 49152, "warpSize": 32,
      "maxThreadsPerBlock": 1024, "maxBlockSize": [1024, 1024, 64],
      "maxGridSize": [2147483647, 65535, 65535], "regsPerBlock": 65536, "maxRegistersPerSM": 65536,
      "supportCoopLaunch": 1, "isTccDriver": 0, "cudaDeviceId": 0, "pciDeviceId": 0}})",
      10 * gpu.compute_capability, CUDART_VERSION, gpu.multiprocessors,
      std::llround(gpu.clock_hz / 1e3), std::llround(gpu.memory_clock_hz / 1e3),
      gpu.memory_bus_bits, gpu.memory_bytes, device.last_level_cache_bytes,
      gpu.threads_per_multiprocessor, gpu.blocks_per_multiprocessor, gpu.shared_bytes_per_block,
      gpu.compute_capability >= 80 ? 1024 : 0);
  return {.compute_capability = gpu.compute_capability, .cudnn_description = json};
}

Record library_versions() {
  int runtime = CUDART_VERSION;  // which stays if there is no driver to start the runtime
  cudaRuntimeGetVersion(&runtime);
  return {{"cuDNN", version_text(cudnnGetVersion())},
          {"cuBLASLt", version_text(cublasLtGetVersion())},
          {"CUDA", cuda_version_text(runtime)}};
}

std::string cudnn_library() {
  return library_holding(reinterpret_cast<const void*>(&cudnnGetVersion));
}

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace layer_bench::cuda
