#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include "layers/cuda/check.h"
#include "layers/cuda/cublas_gemm.h"
#include "layers/cuda/cuda_planner.h"
#include "layers/cuda/cudnn_descriptor.h"
#include "layers/cuda/event_timer.h"
#include "layers/cuda/stream_capture.h"
#include "layers/cuda/target.h"
#include "layers/device.h"
#include "support/machine.h"

namespace layer_bench {
namespace cuda {
namespace {

Record versions_with_driver() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  Record versions = library_versions();
  versions.emplace_back("driver", cuda_version_text(driver));
  return versions;
}

int device_attribute(cudaDeviceAttr attribute, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal), "cudaDeviceGetAttribute");
  return value;
}

// Makes the GPU current, which all later calls rely on.
DeviceDescription select_gpu(int ordinal) {
  check(cudaSetDevice(ordinal), "cudaSetDevice");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
  if (properties.major < 7) {
    throw std::runtime_error(fmt::format("the {} is of sm_{}{}, and the oldest that runs is sm_70",
                                         properties.name, properties.major, properties.minor));
  }
  const auto hertz = [&](cudaDeviceAttr clock) { return 1e3 * device_attribute(clock, ordinal); };
  return {.kind = DeviceKind::kCuda,
          .name = properties.name,
          .last_level_cache_bytes = properties.l2CacheSize,
          .gpu = {.ordinal = ordinal,
                  .pci_bus_id = fmt::format("{:04X}:{:02X}:{:02X}.0", properties.pciDomainID,
                                            properties.pciBusID, properties.pciDeviceID),
                  .compute_capability = (10 * properties.major) + properties.minor,
                  .multiprocessors = properties.multiProcessorCount,
                  .clock_hz = hertz(cudaDevAttrClockRate),
                  .memory_clock_hz = hertz(cudaDevAttrMemoryClockRate),
                  .memory_bus_bits = properties.memoryBusWidth,
                  .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
                  .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
                  .blocks_per_multiprocessor = properties.maxBlocksPerMultiProcessor,
                  .shared_bytes_per_block = static_cast<int>(properties.sharedMemPerBlockOptin)},
          .versions = versions_with_driver(),
          .cudnn_library = cudnn_library()};
}

// GPU memory whose transfers are ordered with the kernels on `stream`.
class DeviceBuffer final : public Buffer {
 public:
  DeviceBuffer(std::int64_t bytes, cudaStream_t stream)
      : bytes_(bytes), stream_(stream), memory_(own<decltype(memory_)>([&](void** memory) {
          check(cudaMalloc(memory, bytes), "cudaMalloc");
        })) {}

  void* data() const override { return memory_.get(); }
  std::int64_t bytes() const override { return bytes_; }
  void write(std::int64_t offset, std::span<const std::byte> source) override {
    copy(static_cast<std::byte*>(data()) + offset, source.data(), source.size(),
         cudaMemcpyHostToDevice);
  }
  void read(std::int64_t offset, std::span<std::byte> destination) const override {
    copy(destination.data(), static_cast<std::byte*>(data()) + offset, destination.size(),
         cudaMemcpyDeviceToHost);
  }
  void fill(std::byte value) override {
    check(cudaMemsetAsync(data(), std::to_integer<int>(value), bytes_, stream_), "cudaMemsetAsync");
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const {
    check(cudaMemcpyAsync(to, from, bytes, direction, stream_), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  std::int64_t bytes_;
  cudaStream_t stream_;
  Owned<void*, cudaFree> memory_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal)
      : description_(select_gpu(ordinal)),
        shares_host_memory_(device_attribute(cudaDevAttrIntegrated, ordinal) != 0),
        has_persisting_lines_(device_attribute(cudaDevAttrMaxPersistingL2CacheSize, ordinal) > 0),
        stream_(own<decltype(stream_)>(
            [](auto* stream) { check(cudaStreamCreate(stream), "cudaStreamCreate"); })),
        cudnn_(
            own<decltype(cudnn_)>([](auto* handle) { check(cudnnCreate(handle), "cudnnCreate"); })),
        cublas_(own<decltype(cublas_)>(
            [](auto* handle) { check(cublasLtCreate(handle), "cublasLtCreate"); })),
        cache_filler_(2 * description_.last_level_cache_bytes, stream_.get()),
        planner_({.compute_capability = description_.gpu.compute_capability,
                  .stream = stream_.get(),
                  .cudnn = cudnn_.get(),
                  .cublas = cublas_.get(),
                  .zeros = cache_filler_.data()}),
        timer_(stream_.get()) {
    check(cudnnSetStream(cudnn_.get(), stream_.get()), "cudnnSetStream");
    cache_filler_.fill(std::byte{0});
  }

  const DeviceDescription& description() const override { return description_; }
  const Planner& planner() const override { return planner_; }

  std::int64_t available_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    constexpr std::int64_t kReserve = 256 << 20;  // for code that loads on first use
    // A GPU that shares the host's memory counts Linux's page cache as used, though it gives way.
    const std::int64_t bytes =
        shares_host_memory_ ? available_memory() : static_cast<std::int64_t>(free);
    return std::max<std::int64_t>(0, bytes - kReserve);
  }
  std::unique_ptr<Buffer> allocate(std::int64_t bytes) override {
    return std::make_unique<DeviceBuffer>(bytes, stream_.get());
  }

  // Reading twice what L2 holds pushes out everything else. Writing would leave dirty lines, and
  // the layer would pay for their way back to DRAM. Lines that a library has marked as persisting
  // would outlast the read; under MIG and MPS none can be marked, and the reset may be refused.
  void evict(std::span<const Buffer* const> buffers) override {
    if (!buffers.empty() && has_persisting_lines_ &&
        cudaCtxResetPersistingL2Cache() != cudaSuccess) {
      has_persisting_lines_ = false;
      cudaGetLastError();
    }
    launch_read_zeros(cache_filler_.data(), cache_filler_.bytes(), stream_.get());
  }
  void synchronize() override {
    check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
  }
  void synchronize_every_stream() override {
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  double tick_seconds() const override { return timer_.tick_seconds(); }
  Stopwatch stopwatch(const Kernel& kernel) override { return timer_.stopwatch(kernel); }
  LapTimer lap_timer(std::span<const Kernel> kernels) override { return timer_.lap_timer(kernels); }

  Kernel capture(const Kernel& kernel) override { return as_one_launch(kernel, stream_.get()); }

  Kernel empty_kernel() override {
    return [this] { launch_nothing(stream_.get()); };
  }
  Kernel arithmetic_kernel() override {
    return [this] { launch_multiply_adds(description_.gpu.multiprocessors, stream_.get()); };
  }

  void* stream() const override { return stream_.get(); }
  std::vector<InspectedLaunch> inspect(const Kernel& kernel) override {
    return inspect_launches(kernel, stream_.get(), description_.gpu);
  }
  Annotation annotate(const std::string& name) override {
    nvtxRangePushA(name.c_str());
    return {nullptr, [](void*) { nvtxRangePop(); }};
  }

 private:
  DeviceDescription description_;
  bool shares_host_memory_;
  bool has_persisting_lines_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cudnnHandle_t, cudnnDestroy> cudnn_;
  Owned<cublasLtHandle_t, cublasLtDestroy> cublas_;
  DeviceBuffer cache_filler_;  // all zeros
  CudaPlanner planner_;
  EventTimer timer_;
};

}  // namespace
}  // namespace cuda

Device* layer_bench_open_device(const DeviceOptions& options) {
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaErrorNoDevice) return nullptr;
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error(fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}",
                                         CUDART_VERSION / 1000));
  }
  cuda::check(status, "cudaGetDeviceCount");
  if (options.ordinal >= gpus) {
    throw std::runtime_error(
        fmt::format("there is no cuda:{}; the last is cuda:{}", options.ordinal, gpus - 1));
  }
  return std::make_unique<cuda::CudaDevice>(options.ordinal).release();
}

}  // namespace layer_bench
