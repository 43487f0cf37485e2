#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// If LAYER_BENCH_CUPTI_RECORDS names a folder, what CUPTI hands over is also saved there as it
// came, in numbered files, so that it can be read again with no GPU.
namespace layer_bench::cupti {

// N.activity, and in N.names the kernels' names, which the records only point to.
void save_activity_records(std::span<std::uint8_t> buffer);

// N.counters, and in N.metrics the chip and then the metrics.
void save_counter_image(std::span<const std::uint8_t> image, const std::string& chip,
                        const std::vector<std::string>& metrics);

}  // namespace layer_bench::cupti
