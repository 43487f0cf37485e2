#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "layers/kernel_launch.h"

namespace layer_bench::cupti {

struct TracedKernel {
  KernelLaunch launch;
  double seconds = 0;
  std::uint32_t launch_order = 0;
};

// What the GPU did.
struct Activity {
  std::vector<TracedKernel> kernels;  // in launch order
  double copy_seconds = 0;            // of memsets and copies
  std::int64_t lost_records = 0;
};

// Adds the records of one of CUPTI's buffers.
void read_records(std::span<std::uint8_t> buffer, Activity& activity);

}  // namespace layer_bench::cupti
