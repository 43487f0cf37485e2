#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "layers/kernel_launch.h"

namespace layer_bench::cupti {

// A kernel, a memset or a copy.
struct Operation {
  std::optional<KernelLaunch> kernel;
  double seconds = 0;
  std::uint32_t launch_order = 0;
};

// What the GPU did.
struct Activity {
  std::vector<Operation> operations;  // in launch order
  std::int64_t lost_records = 0;
};

// Adds the records of one of CUPTI's buffers.
void read_records(std::span<std::uint8_t> buffer, Activity& activity);

}  // namespace layer_bench::cupti
