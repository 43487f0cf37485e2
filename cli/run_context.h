#pragma once

#include <span>
#include <string>

#include "benchmarks/case.h"
#include "cli/options.h"
#include "counters/roofline/peaks.h"
#include "layers/device.h"

// What a run says about itself: in its banner, and in its file's `context`.
namespace layer_bench {

// As --device takes it.
std::string device_word(const DeviceDescription& device);

std::string banner(const DeviceDescription& device, const Peaks& peaks,
                   std::span<const Case> cases);

// Throws InputError for a --benchmark_context that is malformed, or that would hide a field.
Record run_context(const RunOptions& options, const DeviceDescription& device, const Peaks& peaks,
                   double launch_seconds);

}  // namespace layer_bench
