#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "counters/cupti/metric_config.h"

struct CUpti_RangeProfiler_Object;

// The GPU's side of CUPTI's Range Profiler. Failures are Failure.
namespace layer_bench::cupti {

// Must succeed before a RangeProfiler is made: CUPTI crashes otherwise.
Chip start_profiling(int gpu_ordinal);

// Holds the GPU's counters for as long as it lives. No kernel may be timed or traced meanwhile.
class RangeProfiler {
 public:
  RangeProfiler();

  // Calls `work` once for each pass. It must launch that many kernels, and wait for them. Gives the
  // raw counters, with a range for each kernel.
  std::vector<std::uint8_t> count(const MetricConfig& config, std::size_t kernels,
                                  const std::function<void()>& work);

 private:
  void configure(const MetricConfig& config, std::size_t ranges);
  bool run_pass(const std::function<void()>& work);

  std::vector<std::uint8_t> counter_image_;  // CUPTI points to it until the profiler is gone
  std::shared_ptr<CUpti_RangeProfiler_Object> profiler_;
};

}  // namespace layer_bench::cupti
