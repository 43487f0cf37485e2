#include "counters/cpu/peak_probes.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "counters/cpu/probe_loops.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

constexpr std::int64_t kMebibyte = std::int64_t{1} << 20U;

// Runs `work` on every thread at once, and divides all that they report doing by the time.
double team_rate(const auto& work) {
  double done = 0;
  const WallClock clock;
#pragma omp parallel reduction(+ : done)
  done += work();
  return done / clock.seconds();
}

// Short, so that some of the many tries escape every interruption.
double probe_flops(ArithmeticLoop loop) {
  constexpr std::int64_t kSteps = 400'000;
  double best = 0;
  for (int attempt = 0; attempt < 4; ++attempt) {
    best = std::max(best, team_rate([&] { return loop(kSteps); }));
  }
  return best;
}

double probe_bandwidth(Device& cpu, const Buffer& buffer, MemoryLoop loop) {
  cpu.evict(std::array{&buffer});
  const std::span all(static_cast<std::byte*>(buffer.data()), buffer.bytes());
  return team_rate([&] {
    const std::size_t share = all.size() / omp_get_num_threads() / kProbeBlock * kProbeBlock;
    return loop(all.subspan(share * omp_get_thread_num(), share));
  });
}

std::int64_t probe_bytes(const Device& cpu) {
  const std::int64_t past_the_caches =
      std::clamp(4 * cpu.description().last_level_cache_bytes, 128 * kMebibyte, 1024 * kMebibyte);
  return std::min(past_the_caches, cpu.available_bytes() / 2);
}

std::int64_t bytes_within_cache(const Device& cpu) {
  return std::clamp(cpu.description().last_level_cache_bytes / 4, kMebibyte,
                    2 * kMebibyte * cpu.description().threads);
}

}  // namespace

Peaks probe_cpu_peaks(Device& cpu, const std::function<void()>& between_rounds) {
  constexpr double kSeconds = 3;
  const ProbeLoops loops = widest_probe_loops();
  const std::unique_ptr<Buffer> buffer = cpu.allocate(probe_bytes(cpu));
  const std::unique_ptr<Buffer> small_buffer = cpu.allocate(bytes_within_cache(cpu));

  Peaks peaks;
  double read_rate = 0;
  double write_rate = 0;
  double cached_write_rate = 0;
  double copy_rate = 0;
  // The probes take turns, so that a slow spell costs each of them only a round or two.
  const WallClock clock;
  while (clock.seconds() < kSeconds) {
    // A virtual machine's cores move when they idle, and where they land can halve the bandwidth.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    for (const auto& [dtype, loop] : loops.arithmetic) {
      peaks.flops_per_second[dtype] = std::max(peaks.flops_per_second[dtype], probe_flops(loop));
    }
    read_rate = std::max(read_rate, probe_bandwidth(cpu, *buffer, loops.read));
    between_rounds();
    write_rate = std::max(write_rate, probe_bandwidth(cpu, *buffer, loops.write));
    cached_write_rate =
        std::max(cached_write_rate, probe_bandwidth(cpu, *small_buffer, loops.write));
    copy_rate = std::max({copy_rate, probe_bandwidth(cpu, *buffer, loops.copy),
                          probe_bandwidth(cpu, *small_buffer, loops.copy)});
    between_rounds();
  }
  peaks.bytes_per_second = read_rate;
  peaks.write_bytes_per_second = write_rate;
  peaks.cached_write_bytes_per_second =
      std::max(write_rate, std::min(cached_write_rate, read_rate));
  peaks.copy_bytes_per_second = copy_rate;
  // Where a narrow type has no faster instruction, libraries widen it to fp32.
  for (const DType narrow : loops.narrow_types) {
    double& peak = peaks.flops_per_second[narrow];
    peak = std::max(peak, peaks.flops_per_second.at(DType::kFp32));
  }
  return peaks;
}

}  // namespace layer_bench
