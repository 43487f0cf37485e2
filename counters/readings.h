#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "layers/kernel_launch.h"
#include "support/named_enum.h"

namespace layer_bench {

// A figure counts as measured only if everything in it is.
enum class Source : std::uint8_t { kMeasured, kModelled };
inline EnumWords words_of(Source /*enum*/) { return {"source", {"measured", "modelled"}}; }

struct Metric {
  std::string name;
  std::string unit;
};

struct Reading {
  double value = 0;
  Source source = Source::kModelled;
  std::vector<double> samples;
};

using Counters = std::map<std::string, Reading>;  // by metric; an unknown one is absent

struct KernelReadings {
  KernelLaunch launch;
  Counters counters;
};

// All that the plugins say about one layer.
struct Readings {
  Counters layer;
  std::vector<KernelReadings> kernels;  // empty unless a plugin sees single kernels
  std::vector<std::string> warnings;
};

}  // namespace layer_bench
