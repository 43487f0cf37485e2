#pragma once

#include <memory>

#include "layers/device.h"

namespace layer_bench::cpu {

// Aligned for vectors, and on huge pages where the system grants them.
class HostBuffer final : public Buffer {
 public:
  explicit HostBuffer(std::int64_t bytes);

  void* data() const override { return memory_.data(); }
  std::int64_t bytes() const override { return std::ssize(memory_); }
  void write(std::int64_t offset, std::span<const std::byte> source) override;
  void read(std::int64_t offset, std::span<std::byte> destination) const override;
  void fill(std::byte value) override;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* start) const;
  };

  std::unique_ptr<void, Unmap> mapping_;
  std::span<std::byte> memory_;
};

}  // namespace layer_bench::cpu
