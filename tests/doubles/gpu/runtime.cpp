// The CUDA runtime's devices, memory, streams and events, and the kernels of the probes.
#include <cuda_runtime_api.h>

#include <cstring>

#include "layers/cuda/kernels/timing.h"
#include "tests/doubles/gpu/stream.h"

struct CUstream_st {};
struct CUevent_st {
  std::uint64_t nanoseconds = 0;
  const void* stream = nullptr;  // of its last record
  bool is_timed = true;
};

namespace layer_bench {

using gpu_double::has_fault;
using gpu_double::Launch;
using gpu_double::require;
using gpu_double::state;

namespace {

GpuDescription gpu() { return gpu_double::description().gpu; }

cudaError_t status() { return state().is_poisoned ? cudaErrorIllegalAddress : cudaSuccess; }

template <class Handle>
cudaError_t create(Handle** handle) {
  *handle = new Handle;
  return cudaSuccess;
}

cudaError_t destroy(auto* handle) {
  delete handle;
  return cudaSuccess;
}

}  // namespace

// Lines that persist outlast it.
void cuda::launch_read_zeros(void* zeros, std::int64_t bytes, cudaStream_t /*stream*/) {
  gpu_double::launch("read_zeros", 1, 1, [=] {
    state().is_cache_empty = gpu_double::can_touch(zeros, bytes) && !state().has_persisting_lines;
  });
}

void cuda::launch_multiply_adds(int multiprocessors, cudaStream_t /*stream*/) {
  gpu_double::launch("multiply_add", multiprocessors, 1024, nullptr);
}

void cuda::launch_nothing(cudaStream_t /*stream*/) { gpu_double::launch("nothing", 1, 1, nullptr); }

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int /*ordinal*/) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return status(); }
cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {.name = "Test double"};
  if (ordinal > 0 && has_fault("unlike_gpus")) *properties = {.name = "Another test double"};
  properties->major = gpu().compute_capability / 10;
  properties->minor = gpu().compute_capability % 10;
  properties->multiProcessorCount = gpu().multiprocessors;
  properties->memoryBusWidth = gpu().memory_bus_bits;
  properties->totalGlobalMem = gpu().memory_bytes;
  properties->l2CacheSize = static_cast<int>(gpu_double::description().last_level_cache_bytes);
  properties->maxThreadsPerMultiProcessor = gpu().threads_per_multiprocessor;
  properties->maxBlocksPerMultiProcessor = gpu().blocks_per_multiprocessor;
  properties->sharedMemPerBlockOptin = gpu().shared_bytes_per_block;
  properties->pciBusID = 0x3b;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*ordinal*/) {
  switch (attribute) {
    case cudaDevAttrClockRate:
      *value = static_cast<int>(gpu().clock_hz / 1e3);
      return cudaSuccess;
    case cudaDevAttrMemoryClockRate:
      *value = static_cast<int>(gpu().memory_clock_hz / 1e3);
      return cudaSuccess;
    case cudaDevAttrIntegrated:
      *value = has_fault("full_page_cache") ? 1 : 0;
      return cudaSuccess;
    case cudaDevAttrMaxPersistingL2CacheSize:
      *value = gpu().compute_capability >= 80 ? 1 << 15 : 0;
      return cudaSuccess;
    default:
      return cudaErrorInvalidValue;
  }
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  require(gpu().compute_capability >= 80, "this GPU has no persisting lines to reset");
  // It may wait: the header says only that it "takes effect on function return".
  layer_bench::gpu_double::wait_for_stream();
  state().has_persisting_lines = false;
  return status();
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = gpu().memory_bytes;
  *free = has_fault("full_page_cache") ? 1 << 20 : *total;
  return status();
}

// Another process has taken the memory since it was counted.
cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (has_fault("out_of_memory") && bytes > 1'000'000) return cudaErrorMemoryAllocation;
  *memory = gpu_double::allocate(bytes);
  return status();
}
cudaError_t cudaFree(void* memory) {
  gpu_double::wait_for_stream();
  gpu_double::release(memory);
  return status();
}
cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return cudaMalloc(memory, bytes);
}
cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }
cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t /*stream*/) {
  const auto fill = [=] {
    if (!gpu_double::can_touch(memory, static_cast<std::int64_t>(bytes))) return;
    std::memset(memory, value, bytes);
  };
  gpu_double::enqueue({.kind = Launch::Kind::kMemset, .work = fill});
  return status();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
                            cudaStream_t stream) {
  const void* on_device = direction == cudaMemcpyDeviceToHost ? from : to;
  const auto copy = [=] {
    if (!gpu_double::can_touch(on_device, static_cast<std::int64_t>(bytes))) return;
    std::memcpy(to, from, bytes);
  };
  if (state().captured && stream != state().captured_stream) {
    if (!state().forked_streams.contains(stream)) {
      copy();  // its stream is no part of the capture
      return status();
    }
    state().unjoined_stream = stream;
  }
  gpu_double::enqueue({.kind = Launch::Kind::kCopy, .work = copy});
  if (direction != cudaMemcpyDeviceToDevice) gpu_double::wait_for_stream();  // pageable memory
  return status();
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(stream); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  require(!state().captured, "a stream was synchronised during its capture");
  gpu_double::wait_for_stream();
  state().has_pending_work = false;
  return status();
}

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(nullptr); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (!state().captured) return status();
  if (event->stream == state().captured_stream) state().forked_streams.insert(stream);
  if (stream == state().captured_stream && event->stream == state().unjoined_stream) {
    state().unjoined_stream = nullptr;
  }
  return status();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{.is_timed = (flags & cudaEventDisableTiming) == 0};
  return cudaSuccess;
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->stream = stream;
  if (!event->is_timed) return status();
  require(!state().tracer && !state().profiler, "timed while CUPTI was at work");
  gpu_double::enqueue({.kind = Launch::Kind::kEvent,
                       .work = [event] { event->nanoseconds = gpu_double::ticked_nanoseconds(); }});
  return status();
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds =
      static_cast<float>(static_cast<double>(end->nanoseconds - start->nanoseconds) / 1e6);
  return state().has_pending_work ? cudaErrorNotReady : status();
}

}  // extern "C"
}  // namespace layer_bench
