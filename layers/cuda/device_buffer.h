#pragma once

#include <cuda_runtime_api.h>

#include "layers/cuda/owned.h"
#include "layers/device.h"

namespace layer_bench::cuda {

// GPU memory whose transfers are ordered with the kernels on `stream`.
class DeviceBuffer final : public Buffer {
 public:
  DeviceBuffer(std::int64_t bytes, cudaStream_t stream);

  void* data() const override { return memory_.get(); }
  std::int64_t bytes() const override { return bytes_; }
  void write(std::int64_t offset, std::span<const std::byte> source) override;
  void read(std::int64_t offset, std::span<std::byte> destination) const override;
  void fill(std::byte value) override;

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) const;

  std::int64_t bytes_;
  cudaStream_t stream_;
  Owned<void*, cudaFree> memory_;
};

}  // namespace layer_bench::cuda
