#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "layers/kernel_launch.h"

namespace layer_bench::cupti {

// A kernel, a memset or a copy.
struct Operation {
  double seconds() const { return static_cast<double>(end - start) / 1e9; }

  std::optional<KernelLaunch> kernel;
  std::uint64_t start = 0;  // in nanoseconds
  std::uint64_t end = 0;
  std::uint32_t launch_order = 0;
};

// For how long at least one of them ran. Libraries run some of a layer's kernels side by side.
double busy_seconds(std::vector<Operation> operations);

// What the GPU did.
struct Activity {
  std::vector<Operation> operations;  // in launch order
  std::int64_t lost_records = 0;
};

// Adds the records of one of CUPTI's buffers.
void read_records(std::span<std::uint8_t> buffer, Activity& activity);

}  // namespace layer_bench::cupti
