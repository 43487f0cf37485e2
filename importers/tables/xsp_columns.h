#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

// The columns of XSP's three tables, and where a row of ours keeps each.
namespace layer_bench::xsp {

enum class Type : std::uint8_t { kText, kNumber, kMicroseconds, kFlag, kSamples };
enum class Home : std::uint8_t {
  kLayerField,
  kMemory,
  kLayerCounter,
  kKernelField,
  kKernelCounter,
  kKernelSamples
};

struct Column {
  std::string_view name;
  Type type;
  Home home;
  const char* key;
};

// clang-format off
constexpr std::array kColumns = std::to_array<Column>({
    {"layer_index", Type::kNumber, Home::kLayerField, "index"},
    {"layer_name", Type::kText, Home::kLayerField, "name"},
    {"layer_type", Type::kText, Home::kLayerField, "op"},
    {"layer_shape", Type::kText, Home::kLayerField, "shape"},
    {"layer_durations (us)", Type::kSamples, Home::kLayerField, "durations_us"},
    {"layer_allocated_bytes", Type::kNumber, Home::kMemory, "allocated_bytes"},
    {"layer_peak_allocated_bytes", Type::kNumber, Home::kMemory, "peak_allocated_bytes"},
    {"layer_allocator_bytes_in_use", Type::kNumber, Home::kMemory, "allocator_bytes_in_use"},
    {"layer_allocator_name", Type::kText, Home::kMemory, "allocator_name"},
    {"layer_host_temp_mem_bytes", Type::kNumber, Home::kMemory, "host_temp_mem_bytes"},
    {"layer_device_temp_mem_bytes", Type::kNumber, Home::kMemory, "device_temp_mem_bytes"},
    {"layer_host_persistent_mem_bytes", Type::kNumber, Home::kMemory, "host_persistent_mem_bytes"},
    {"layer_device_persistent_mem_bytes", Type::kNumber, Home::kMemory, "device_persistent_mem_bytes"},
    {"layer_duration (us)", Type::kMicroseconds, Home::kLayerCounter, "host_seconds"},
    {"layer_gpu_duration (us)", Type::kMicroseconds, Home::kLayerCounter, "gpu_seconds"},
    {"layer_cpu_duration (us)", Type::kMicroseconds, Home::kLayerCounter, "cpu_seconds"},
    {"layer_flops", Type::kNumber, Home::kLayerCounter, "executed_flops"},
    {"layer_dram_read_bytes", Type::kNumber, Home::kLayerCounter, "dram_read_bytes"},
    {"layer_dram_write_bytes", Type::kNumber, Home::kLayerCounter, "dram_write_bytes"},
    {"layer_achieved_occupancy (%)", Type::kNumber, Home::kLayerCounter, "achieved_occupancy"},
    {"layer_arithmetic_intensity (flops/byte)", Type::kNumber, Home::kLayerCounter, "measured_intensity"},
    {"layer_arithmetic_throughput (gflops)", Type::kNumber, Home::kLayerCounter, "measured_throughput"},
    {"layer_memory_bound", Type::kFlag, Home::kLayerCounter, "measured_memory_bound"},
    {"kernel_name", Type::kText, Home::kKernelField, "name"},
    {"kernel_durations (us)", Type::kSamples, Home::kKernelField, "durations_us"},
    {"kernel_duration (us)", Type::kMicroseconds, Home::kKernelCounter, "gpu_seconds"},
    {"kernel_flops", Type::kNumber, Home::kKernelCounter, "executed_flops"},
    {"kernel_dram_read_bytes", Type::kNumber, Home::kKernelCounter, "dram_read_bytes"},
    {"kernel_dram_write_bytes", Type::kNumber, Home::kKernelCounter, "dram_write_bytes"},
    {"kernel_achieved_occupancy (%)", Type::kNumber, Home::kKernelCounter, "achieved_occupancy"},
    {"kernel_arithmetic_intensity (flops/byte)", Type::kNumber, Home::kKernelCounter, "measured_intensity"},
    {"kernel_arithmetic_throughput (gflops)", Type::kNumber, Home::kKernelCounter, "measured_throughput"},
    {"kernel_memory_bound", Type::kFlag, Home::kKernelCounter, "measured_memory_bound"},
    {"achieved_occupancy", Type::kSamples, Home::kKernelSamples, "achieved_occupancy"},
    {"flop_count_sp", Type::kSamples, Home::kKernelSamples, "executed_flops"},
    {"dram_read_bytes", Type::kSamples, Home::kKernelSamples, "dram_read_bytes"},
    {"dram_write_bytes", Type::kSamples, Home::kKernelSamples, "dram_write_bytes"}});
// clang-format on

// Null if it is none of them.
inline const Column* find_column(std::string_view name) {
  const auto* found = std::ranges::find(kColumns, name, &Column::name);
  return found == kColumns.end() ? nullptr : found;
}

}  // namespace layer_bench::xsp
