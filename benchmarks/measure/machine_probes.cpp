#include "benchmarks/measure/machine_probes.h"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "benchmarks/measure/sampling.h"
#include "counters/cpu/probe_loops.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

constexpr std::int64_t kBytesOfEachThread = std::int64_t{2} << 20U;
constexpr std::int64_t kMultiplyAddSteps = 50'000;
constexpr std::int64_t kIntegerSteps = 100'000;
constexpr std::int64_t kEmptyLaunches = 16;

Kernel on_every_thread(const auto& work) {
  return [work] {
#pragma omp parallel
    work();
  };
}

Kernel update_in_place(const Buffer& memory) {
  const std::span all(static_cast<std::byte*>(memory.data()), memory.bytes());
  return on_every_thread([all, update = widest_probe_loops().update] {
    update(all.subspan(kBytesOfEachThread * omp_get_thread_num(), kBytesOfEachThread));
  });
}

// The median of three samples, after one that warms up.
double seconds_of(Device& device, const Kernel& kernel, std::int64_t launches = 1,
                  const Buffer* to_evict = nullptr) {
  constexpr int kSamples = 3;
  SampledKernel probe = sampled(device, kernel);
  if (to_evict != nullptr) probe.evict = [&] { device.evict({&to_evict, 1}); };
  const std::vector<double> seconds =
      take_fixed_samples(probe, kSamples + 1, launches).device_seconds;
  return median({seconds.begin() + 1, seconds.end()});
}

// Summed over the threads; 0 where the kernel does not tell. Opening their files takes longer than
// a visit to a small case, so they stay open while the threads are the same.
double seconds_in_run_queues() {
  static std::vector<std::ifstream> files;
  const std::filesystem::path threads = "/proc/self/task";
  std::error_code ignored;
  // A folder has two links, and one for each folder in it.
  if (std::filesystem::hard_link_count(threads, ignored) != files.size() + 2 ||
      std::ranges::any_of(files, &std::ifstream::fail)) {
    files.clear();
    for (const auto& thread : std::filesystem::directory_iterator(threads, ignored)) {
      files.emplace_back(thread.path() / "schedstat");
    }
  }
  double total = 0;
  for (std::ifstream& file : files) {
    std::int64_t running_nanoseconds = 0;
    std::int64_t waiting_nanoseconds = 0;
    file.seekg(0) >> running_nanoseconds >> waiting_nanoseconds;
    total += static_cast<double>(waiting_nanoseconds) / 1e9;
  }
  return total;
}

}  // namespace

MachineProbes::MachineProbes(Device& device) : device_(&device), nothing_(device.empty_kernel()) {
  if (device.description().is_host()) {
    memory_ = device.allocate(kBytesOfEachThread * device.description().threads);
    compute_ = on_every_thread(
        [loop = widest_probe_loops().arithmetic.at(DType::kFp32)] { loop(kMultiplyAddSteps); });
    integer_ = on_every_thread([] { count_in_registers(kIntegerSteps); });
    stream_memory_ = update_in_place(*memory_);
  } else {
    compute_ = device.arithmetic_kernel();
    stream_memory_ = [&device] { device.evict({}); };  // which reads twice what L2 holds
  }
  for (const Kernel* kernel : {&compute_, &stream_memory_, &nothing_}) (*kernel)();
  device.synchronize();
}

PerProbe MachineProbes::take() {
  taken_.push_back({seconds_of(*device_, compute_), integer_ ? seconds_of(*device_, integer_) : 0,
                    seconds_of(*device_, stream_memory_, 1, memory_.get()),
                    seconds_of(*device_, nothing_, kEmptyLaunches)});
  since_latest_ = WallClock();
  return taken_.back();
}

PerProbe MachineProbes::recent() {
  constexpr double kStaleSeconds = 0.01;
  return taken_.empty() || since_latest_.seconds() > kStaleSeconds ? take() : taken_.back();
}

double MachineProbes::compute_flops() const {
  return device_->description().threads *
         widest_probe_loops().arithmetic.at(DType::kFp32)(kMultiplyAddSteps);
}

Conditions MachineProbes::conditions() {
  constexpr std::size_t kLatest = 8;
  while (taken_.size() < kLatest) take();
  // Ever more seldom, so that a long sweep stays linear.
  if (taken_.size() > taken_for_launch_ + (taken_for_launch_ / kLatest)) {
    std::vector<double> launches;
    for (const auto& [compute, integer, memory, launch] : taken_) launches.push_back(launch);
    launch_seconds_ = median(std::move(launches));
    taken_for_launch_ = taken_.size();
  }
  Conditions found{INFINITY, INFINITY, launch_seconds_};
  for (const auto& [compute, integer, memory, launch] : std::span(taken_).last(kLatest)) {
    found.compute_seconds = std::min(found.compute_seconds, compute);
    found.memory_seconds = std::min(found.memory_seconds, memory);
  }
  return found;
}

CrowdingWatch::CrowdingWatch() : waited_before_(seconds_in_run_queues()) {}

// A shorter wait cannot have held up most samples, so it leaves their median alone.
bool CrowdingWatch::was_crowded() const {
  constexpr double kLargestHarmlessShare = 0.3;
  return seconds_in_run_queues() - waited_before_ > kLargestHarmlessShare * clock_.seconds();
}

}  // namespace layer_bench
