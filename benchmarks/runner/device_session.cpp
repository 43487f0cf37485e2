#include "benchmarks/runner/device_session.h"

#include "benchmarks/cases/lists.h"
#include "counters/cpu/peak_probes.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/peaks_cache.h"
#include "layers/device_loader.h"
#include "layers/modules.h"
#include "support/machine.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

Peaks probed_peaks(Device& device) {
  MachineProbes probes(device);
  double best_memory_seconds = probes.conditions().memory_seconds;
  Peaks peaks = probe_cpu_peaks(device, [&] {
    const auto [compute, integer, memory, launch] = probes.take();
    best_memory_seconds = std::min(best_memory_seconds, memory);
  });
  // The compute probe is the loop that found the peak, but shorter, and so luckier at its best.
  peaks.compute_probe_seconds = probes.compute_flops() / peaks.flops_per_second.at(DType::kFp32);
  peaks.memory_probe_seconds = best_memory_seconds;
  return peaks;
}

Peaks find_peaks(Device& device, bool ignores_cache) {
  if (!device.description().is_host()) return gpu_peaks(device.description());
  const std::filesystem::path file = peaks_cache_file(device.description());
  // The first release kept one bandwidth, and no probes.
  const std::optional<Peaks> cached = load_peaks(file);
  if (cached && cached->write_bytes_per_second && !ignores_cache) return *cached;
  say("probing this CPU's peaks on " + counted(device.description().threads, "thread") +
      ", which later runs reuse");
  const Peaks peaks = probed_peaks(device);
  try {
    if (!file.empty()) save_peaks(peaks, file);
  } catch (const std::exception& error) {
    say(std::string("warning: the peaks will be probed again next time: ") + error.what());
  }
  return peaks;
}

}  // namespace

DeviceSession::DeviceSession(const RunOptions& options)
    : device_name_(options.device),
      probes_peaks_(options.probes_peaks),
      counters_{.mode = parse_enum<CounterMode>(options.counters),
                .metrics = split_lists("--metric", options.metrics),
                .libraries = options.counter_plugins} {
  if (options.cudnn.empty()) return;
  preload_cudnn(options.cudnn);
  if (device_for(0).description().kind != DeviceKind::kCuda) {
    throw InputError("--cudnn is for a GPU, and this run is on the CPU");
  }
}

Device& DeviceSession::device_for(int threads) {
  if (device_ == nullptr || threads != threads_) {
    sampler_.reset();
    plugins_.reset();
    device_.reset();
    device_ = open_device(device_name_, threads);
    threads_ = threads;
  }
  return *device_;
}

const Capacity& DeviceSession::capacity_for(int threads) {
  if (!capacities_.contains(threads)) {
    Device& device = device_for(threads);
    capacities_[threads] = {.device = device.description(),
                            .peaks = find_peaks(device, probes_peaks_),
                            .launch_seconds = measure_launch_seconds(device)};
    Peaks& peaks = capacities_[threads].peaks;
    peaks.cache_bytes = device.description().last_level_cache_bytes;
    peaks.core_cache_bytes = level2_cache_bytes(device.description().threads);
  }
  return capacities_.at(threads);
}

const PluginSet& DeviceSession::plugins_for(int threads) {
  Device& device = device_for(threads);
  if (plugins_) return *plugins_;
  return plugins_.emplace(standard_plugins(device, capacity_for(threads).peaks, counters_));
}

Sampler& DeviceSession::sampler_for(int threads, std::span<const Case> cases) {
  Device& device = device_for(threads);
  if (sampler_) return *sampler_;
  return sampler_.emplace(
      device, cases, PluginSource(std::bind_front(&DeviceSession::plugins_for, this, threads)));
}

}  // namespace layer_bench
