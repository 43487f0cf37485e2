#include <fmt/format.h>

#include "layers/cpu/cache_evictor.h"
#include "layers/cpu/cpu_planner.h"
#include "layers/cpu/host_buffer.h"
#include "layers/cpu/thread_team.h"
#include "layers/device.h"
#include "support/machine.h"
#include "support/wall_clock.h"

static_assert(DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP,
              "thread counts and occupancy need oneDNN's OpenMP build");

namespace layer_bench {
namespace cpu {
namespace {

DeviceDescription describe_cpu(int threads) {
  const dnnl::version_t& version = *dnnl::version();
  return {.kind = DeviceKind::kCpu,
          .name = processor_name(),
          .threads = threads,
          .last_level_cache_bytes = last_level_cache_bytes(),
          .versions = {
              {"oneDNN", fmt::format("{}.{}.{}", version.major, version.minor, version.patch)}}};
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads)
      : team_(threads),
        description_(describe_cpu(team_.size())),
        evictor_(CacheEvictor::best_method(), description_.last_level_cache_bytes) {}

  const DeviceDescription& description() const override { return description_; }
  const Planner& planner() const override { return planner_; }

  std::int64_t available_bytes() const override { return available_memory(); }
  std::unique_ptr<Buffer> allocate(std::int64_t bytes) override {
    return std::make_unique<HostBuffer>(bytes);
  }

  void evict(std::span<const Buffer* const> buffers) override { evictor_.evict(buffers); }
  void synchronize() override {}  // a launch returns when its work is done

  Stopwatch stopwatch(const Kernel& kernel) override {
    return [&kernel](std::int64_t launches, double /*phase*/) {
      const WallClock clock;
      for (std::int64_t i = 0; i < launches; ++i) kernel();
      const double seconds = clock.seconds();
      return Timing{.device_seconds = seconds, .host_seconds = seconds};
    };
  }

  LapTimer lap_timer(std::span<const Kernel> kernels) override {
    return [kernels](double /*phase*/) {
      std::vector<Timing> laps;
      laps.reserve(kernels.size());
      const WallClock clock;
      double start = 0;
      for (const Kernel& kernel : kernels) {
        kernel();
        const double end = clock.seconds();
        laps.push_back({.device_seconds = end - start, .host_seconds = end - start});
        start = end;
      }
      return laps;
    };
  }

  Kernel empty_kernel() override {
    return [] {
#pragma omp parallel
      asm volatile("");  // or the compiler drops the region
    };
  }

 private:
  ThreadTeam team_;
  DeviceDescription description_;
  CacheEvictor evictor_;
  CpuPlanner planner_;
};

}  // namespace
}  // namespace cpu

Device* layer_bench_open_device(const DeviceOptions& options) {
  return std::make_unique<cpu::CpuDevice>(options.threads).release();
}

}  // namespace layer_bench
