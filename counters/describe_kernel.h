#pragma once

#include <cstdint>

#include "counters/plugin.h"
#include "layers/kernel_launch.h"

namespace layer_bench {

inline void describe_kernel(const LbHost& host, std::int32_t number, const KernelLaunch& launch) {
  const LbKernel kernel{.number = number,
                        .name = launch.name.c_str(),
                        .grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
                        .block = {launch.block[0], launch.block[1], launch.block[2]},
                        .registers = launch.registers,
                        .shared_bytes = launch.shared_bytes};
  host.describe(host.context, &kernel);
}

}  // namespace layer_bench
