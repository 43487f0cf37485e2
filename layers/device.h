#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "layers/planner.h"

// What a backend gives the rest of the program: memory, a planner and a clock.
namespace layer_bench {

enum class DeviceKind : std::uint8_t { kCpu, kCuda };

template <>
struct EnumNames<DeviceKind> {
  static constexpr auto kKind = "device";
  static constexpr std::array kNames{"cpu", "cuda"};
};

struct GpuDescription {
  int ordinal = 0;
  int compute_capability = 0;  // 90 for sm_90
  int multiprocessors = 0;
  double clock_hz = 0;
  double memory_clock_hz = 0;
  int memory_bus_bits = 0;
};

struct DeviceDescription {
  DeviceKind kind = DeviceKind::kCpu;
  std::string name;
  int threads = 0;  // on a CPU
  std::int64_t last_level_cache_bytes = 0;
  GpuDescription gpu;
  Record versions;  // of the libraries and the driver really loaded; the kernels' library first
};

// Memory on a device. Reads and writes wait for the kernels launched before them.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual void* data() const = 0;
  virtual std::int64_t bytes() const = 0;
  virtual void write(std::int64_t offset, std::span<const std::byte> source) = 0;
  virtual void read(std::int64_t offset, std::span<std::byte> destination) const = 0;
  virtual void fill(std::byte value) = 0;
};

// Totals over all the launches of one sample.
struct Timing {
  double device_seconds = 0;
  double host_seconds = 0;     // spent in the calls that launch
  bool includes_host = false;  // the device could not be held back until all were queued
};

// Launches its kernel that many times in a row, and waits for the last.
using Stopwatch = std::function<Timing(std::int64_t launches)>;

class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceDescription& description() const = 0;
  virtual const Planner& planner() const = 0;

  virtual std::int64_t available_bytes() const = 0;
  virtual std::unique_ptr<Buffer> allocate(std::int64_t bytes) = 0;

  // Makes the next kernel fetch these buffers from DRAM.
  virtual void evict(std::span<const Buffer* const> buffers) = 0;
  virtual void synchronize() = 0;

  // The kernel must have run once already, and must outlive the stopwatch.
  virtual Stopwatch stopwatch(const Kernel& kernel) = 0;
  // Does nothing, so its time is the cost of a launch.
  virtual Kernel empty_kernel() = 0;
};

struct DeviceOptions {
  int ordinal = 0;
  int threads = 0;  // 0 for all that the process may use
};

// The one function that a backend's module exports. The caller owns the device. The result is null
// if the backend works but has no device at all.
extern "C" [[gnu::visibility("default")]] Device* layer_bench_open_device(
    const DeviceOptions& options);

}  // namespace layer_bench
