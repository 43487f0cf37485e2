#include "layers/cuda/device_buffer.h"

#include "layers/cuda/check.h"

namespace layer_bench::cuda {

DeviceBuffer::DeviceBuffer(std::int64_t bytes, cudaStream_t stream)
    : bytes_(bytes), stream_(stream), memory_(own<decltype(memory_)>([&](void** memory) {
        check(cudaMalloc(memory, bytes), "cudaMalloc");
      })) {}

void DeviceBuffer::write(std::int64_t offset, std::span<const std::byte> source) {
  copy(static_cast<std::byte*>(data()) + offset, source.data(), source.size(),
       cudaMemcpyHostToDevice);
}

void DeviceBuffer::read(std::int64_t offset, std::span<std::byte> destination) const {
  copy(destination.data(), static_cast<std::byte*>(data()) + offset, destination.size(),
       cudaMemcpyDeviceToHost);
}

void DeviceBuffer::fill(std::byte value) {
  check(cudaMemsetAsync(data(), std::to_integer<int>(value), bytes_, stream_), "cudaMemsetAsync");
}

void DeviceBuffer::copy(void* to, const void* from, std::size_t bytes,
                        cudaMemcpyKind direction) const {
  check(cudaMemcpyAsync(to, from, bytes, direction, stream_), "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
}

}  // namespace layer_bench::cuda
