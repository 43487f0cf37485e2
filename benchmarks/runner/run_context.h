#pragma once

#include <span>
#include <string>

#include "benchmarks/cases/case.h"
#include "benchmarks/runner/device_session.h"
#include "benchmarks/runner/options.h"

// What a run says about itself: in its banner, and in its file's `context`.
namespace layer_bench {

// What each command that reproduces a figure starts with.
std::vector<std::string> command_start(const RunOptions& options, const DeviceDescription& device);

// There is a capacity for each number of threads that the run uses.
std::string banner(const std::vector<Capacity>& capacities, std::span<const Case> cases,
                   const Value& shard);

// Throws InputError for a --benchmark_context that is malformed, or that would hide a field.
Record run_context(const RunOptions& options, const std::vector<Capacity>& capacities,
                   const std::vector<std::string>& plugin_names, const std::string& digest,
                   const Value& shard);

// As a context holds them.
Record describe_peaks(const Peaks& peaks);

// What rows must have in common to be of one run, though other processes or hosts measured them.

// Changes with the cases' names, their order and what they compute: "984 cases, 3f2a91c0".
std::string digest_of(std::span<const Case> cases);

// From a run's context. The host, the date and the GPU's place in the host are not among them.
Record run_settings_of(const Record& context);

}  // namespace layer_bench
