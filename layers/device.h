#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "layers/kernel_launch.h"
#include "layers/planner.h"
#include "support/wall_clock.h"

// What a backend gives the rest of the program: memory, a planner and a clock.
namespace layer_bench {

enum class DeviceKind : std::uint8_t { kCpu, kCuda };
inline EnumWords words_of(DeviceKind /*enum*/) { return {"device", {"cpu", "cuda"}}; }

struct GpuDescription {
  int ordinal = 0;
  std::string pci_bus_id;
  int compute_capability = 0;  // 90 for sm_90
  int multiprocessors = 0;
  double clock_hz = 0;
  double memory_clock_hz = 0;
  int memory_bus_bits = 0;
  std::int64_t memory_bytes = 0;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int shared_bytes_per_block = 0;  // the most that a kernel can ask for
};

struct DeviceDescription {
  // Whether its kernels run on this process's threads and memory, and so have ended when their
  // launch returns.
  bool is_host() const { return kind == DeviceKind::kCpu; }
  bool has_tensor_cores() const { return kind == DeviceKind::kCuda; }

  DeviceKind kind = DeviceKind::kCpu;
  std::string name;
  int threads = 0;  // on a CPU
  std::int64_t last_level_cache_bytes = 0;
  GpuDescription gpu;
  Record versions;  // of the libraries and the driver really loaded; the kernels' library first
  std::string cudnn_library;  // the file really loaded
};

// "cuDNN 9.19.0, CUDA 13.0"
inline std::string versions_text(const Record& versions) {
  std::vector<std::string> each;
  for (const auto& [library, version] : versions) each.push_back(library + " " + version.text());
  return join(each, ", ");
}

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

// A GPU's events can read 0, which has no logarithm.
constexpr double kShortestSeconds = 1e-9;

// Totals over all the launches of one reading of the clock.
struct Timing {
  double device_seconds = 0;
  double host_seconds = 0;         // spent in the calls that launch
  bool includes_host = false;      // the device could not be held back until all were queued
  std::optional<double> clock_hz;  // of a GPU's multiprocessors, as the launches ended
};

// A stopwatch launches its kernel that many times in a row, and waits for the last. `phase`, from 0
// up to 1, is how far into a tick of the device's clock the first launch starts. One reading may be
// off by a tick, and so even below 0, but the sum of readings at evenly spread phases is off by no
// more than that.
using Stopwatch = std::function<Timing(std::int64_t launches, double phase)>;
// A lap timer launches each of its kernels once, in order, and times each.
using LapTimer = std::function<std::vector<Timing>(double phase)>;

struct InspectedLaunch {
  KernelLaunch launch;
  double theoretical_occupancy = 0;  // percent
};

// A kernel forked another stream from the device's, and did not join it again.
class UnjoinedStream : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceDescription& description() const = 0;
  virtual const Planner& planner() const = 0;

  virtual std::int64_t available_bytes() const = 0;
  virtual std::unique_ptr<Buffer> allocate(std::int64_t bytes) = 0;

  // Makes the next kernel fetch these buffers from DRAM. It may wait for the device, so only with
  // no buffers, when a GPU just reads twice its L2, may it be timed as a kernel.
  virtual void evict(std::span<const Buffer* const> buffers) = 0;
  virtual void synchronize() = 0;
  // Also waits for streams that a user's kernel has made.
  virtual void synchronize_every_stream() { synchronize(); }

  // The step in which the stopwatch's readings move; 0 if it is too small to matter.
  virtual double tick_seconds() const { return 0; }
  // The kernel must have run once already, and must outlive the stopwatch.
  virtual Stopwatch stopwatch(const Kernel& kernel) = 0;
  // From before the launch until the host knows that it is done, as a caller would wait for it.
  virtual Timing time_to_finish(const Kernel& kernel) {
    synchronize();
    const WallClock clock;
    kernel();
    const double host_seconds = clock.seconds();
    synchronize();
    return {.device_seconds = clock.seconds(), .host_seconds = host_seconds};
  }

  // The kernels must outlive it, and all must have run before it is called.
  virtual LapTimer lap_timer(std::span<const Kernel> kernels) = 0;

  // Its launches as one CUDA graph; null on a device that has no such thing. It may throw
  // UnjoinedStream.
  virtual Kernel capture(const Kernel& /*kernel*/) { return nullptr; }

  // Does nothing, so its time is the cost of a launch.
  virtual Kernel empty_kernel() = 0;
  // Keeps all of a GPU's multiprocessors at a fixed amount of arithmetic, and touches no memory.
  virtual Kernel arithmetic_kernel() { return empty_kernel(); }

  // A GPU's cudaStream_t, on which every kernel runs.
  virtual void* stream() const { return nullptr; }

  // The GPU kernels that it would launch. None of them runs.
  virtual std::vector<InspectedLaunch> inspect(const Kernel& /*kernel*/) { return {}; }

  // Names what happens for as long as the result lives, for a profiler that is attached.
  using Annotation = std::shared_ptr<void>;
  [[nodiscard]] virtual Annotation annotate(const std::string& /*name*/) { return nullptr; }
};

// Plans for a GPU that is only described. Its candidates cannot be launched.
struct OfflinePlanner {
  std::unique_ptr<Planner> planner;  // null if the libraries do not support that GPU
  std::string shortfall;             // why its answers are incomplete, if they are
  Record versions;
  std::string cudnn_library;
};

struct DeviceOptions {
  int ordinal = 0;
  int threads = 0;  // 0 for all that the process may use
};

// What a backend's module exports. The caller owns the device. The result is null if the backend
// works but has no device at all.
extern "C" [[gnu::visibility("default")]] Device* layer_bench_open_device(
    const DeviceOptions& options);
// Only the CUDA backend has this.
extern "C" [[gnu::visibility("default")]] void layer_bench_open_planner(
    const DeviceDescription& target, OfflinePlanner& opened);

}  // namespace layer_bench
