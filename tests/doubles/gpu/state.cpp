#include "tests/doubles/gpu/state.h"

#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>

namespace layer_bench::gpu_double {
namespace {

std::map<const std::byte*, std::size_t>& allocations() {
  static std::map<const std::byte*, std::size_t> sizes;
  return sizes;
}

struct Model {
  const char* chip;
  GpuDescription gpu;
};

const Model& model() {
  const auto gpu = [](int capability, int multiprocessors, double mhz, double memory_mhz, int bus,
                      int threads, int shared_bytes) {
    return GpuDescription{.compute_capability = capability,
                          .multiprocessors = multiprocessors,
                          .clock_hz = mhz * 1e6,
                          .memory_clock_hz = memory_mhz * 1e6,
                          .memory_bus_bits = bus,
                          .memory_bytes = std::int64_t{4} << 30U,
                          .threads_per_multiprocessor = threads,
                          .blocks_per_multiprocessor = threads / 64,
                          .shared_bytes_per_block = shared_bytes};
  };
  static const Model kChosen =
      std::map<std::int64_t, Model>{{75, {"TU104", gpu(75, 40, 1590, 5001, 256, 1024, 65536)}},
                                    {80, {"GA100", gpu(80, 108, 1410, 1215, 5120, 2048, 166912)}},
                                    {90, {"GH100", gpu(90, 132, 1980, 2619, 5120, 2048, 232448)}},
                                    {100, {"GB100", gpu(100, 148, 1965, 3996, 7680, 2048, 232448)}}}
          .at(setting("GPU_DOUBLE_SM").value_or(90));
  return kChosen;
}

bool is_allocated(const void* first, std::int64_t bytes) {
  const auto* start = static_cast<const std::byte*>(first);
  const auto next = allocations().upper_bound(start);
  return next != allocations().begin() &&
         start + bytes <= std::prev(next)->first + std::prev(next)->second;
}

}  // namespace

DeviceDescription description() { return {.last_level_cache_bytes = 1 << 16, .gpu = model().gpu}; }
const char* chip_name() { return model().chip; }

std::optional<std::int64_t> setting(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return std::nullopt;
  return std::stoll(text);
}

bool has_fault(std::string_view fault) {
  const char* wanted = std::getenv("GPU_DOUBLE_FAULT");
  return wanted != nullptr && fault == wanted;
}

void require(bool holds, const char* rule) {
  if (holds) return;
  std::cerr << "GPU double: " << rule << '\n';
  std::abort();
}

State& state() {
  static State one;
  return one;
}

// New memory holds NaN, as far as the dtype has one.
void* allocate(std::size_t bytes) {
  constexpr std::size_t kAlignment = 256;
  void* memory = std::aligned_alloc(kAlignment, ((bytes / kAlignment) + 1) * kAlignment);
  std::memset(memory, 0xff, bytes);
  allocations()[static_cast<std::byte*>(memory)] = bytes;
  return memory;
}

void release(void* memory) {
  require(allocations().erase(static_cast<std::byte*>(memory)) == 1, "freed twice");
  std::free(memory);
}

bool is_device_memory(const void* address) {
  return address != nullptr && (allocations().empty() || is_allocated(address, 1));
}

bool can_touch(const void* first, std::int64_t bytes) {
  state().is_poisoned |= bytes > 0 && !is_allocated(first, bytes);
  return !state().is_poisoned;
}

}  // namespace layer_bench::gpu_double
