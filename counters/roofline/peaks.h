#pragma once

#include <map>
#include <optional>

#include "counters/readings.h"
#include "layers/dtype.h"

namespace layer_bench {

// The most that a device can do. What is unknown is absent.
struct Peaks {
  std::map<DType, double> flops_per_second;
  std::optional<double> bytes_per_second;  // to and from DRAM together
  Source source = Source::kMeasured;
};

}  // namespace layer_bench
