#pragma once

#include <array>

#include "counters/plugin.h"

// The program's own counters. docs/counters.md defines them.
namespace layer_bench::metrics {

constexpr LbMetric kFlops{"flops", "flop"};
constexpr LbMetric kDramReadBytes{"dram_read_bytes", "B"};
constexpr LbMetric kDramWriteBytes{"dram_write_bytes", "B"};
constexpr LbMetric kOccupancy{"achieved_occupancy", "%"};
constexpr LbMetric kTheoreticalOccupancy{"theoretical_occupancy", "%"};
constexpr LbMetric kFloorSeconds{"roofline_floor_seconds", "s"};
constexpr LbMetric kRidge{"roofline_ridge", "flop/B"};

constexpr LbMetric kGpuSeconds{"gpu_seconds", "s"};
constexpr LbMetric kHostSeconds{"host_seconds", "s"};
constexpr LbMetric kExecutedFlops{"executed_flops", "flop"};
constexpr LbMetric kFp32Flops{"executed_fp32_flops", "flop"};
constexpr LbMetric kFp16Flops{"executed_fp16_flops", "flop"};
constexpr LbMetric kFp64Flops{"executed_fp64_flops", "flop"};
constexpr LbMetric kTensorFlops{"executed_tensor_flops", "flop"};
constexpr std::array kFromCupti{kDramReadBytes, kDramWriteBytes, kOccupancy, kGpuSeconds,
                                kHostSeconds,   kExecutedFlops,  kFp32Flops, kFp16Flops,
                                kFp64Flops,     kTensorFlops};

// How a warning starts if the hardware's counters cannot be read.
constexpr auto kWithoutCounters = "counters are modelled or absent, because ";

constexpr LbMetric kIntensity{"arithmetic_intensity", "flop/B"};
constexpr LbMetric kMemoryBound{"memory_bound", "flag"};
constexpr LbMetric kThroughput{"arithmetic_throughput", "GFLOP/s"};
constexpr LbMetric kRooflinePercent{"roofline_percent", "%"};
constexpr LbMetric kMeasuredIntensity{"measured_intensity", "flop/B"};
constexpr LbMetric kMeasuredMemoryBound{"measured_memory_bound", "flag"};
constexpr std::array kDerived{kIntensity, kMemoryBound, kThroughput, kRooflinePercent};
constexpr std::array kDerivedFromHardware{kMeasuredIntensity, kMeasuredMemoryBound};

// Of a user's kernel.
constexpr LbMetric kSpeedup{"speedup", "x"};
constexpr LbMetric kSpeedupLow{"speedup_low", "x"};
constexpr LbMetric kSpeedupHigh{"speedup_high", "x"};
constexpr LbMetric kCallSeconds{"call_seconds", "s"};
constexpr std::array kOfUserKernels{kSpeedup, kSpeedupLow, kSpeedupHigh, kCallSeconds};

}  // namespace layer_bench::metrics
