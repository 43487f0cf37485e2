#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "counters/plugin_set.h"
#include "counters/roofline/peaks.h"
#include "layers/device.h"

namespace layer_bench {

// Whether a GPU's hardware counters are read.
enum class CounterMode : std::uint8_t { kAuto, kOff, kRequire };
inline EnumWords words_of(CounterMode /*enum*/) {
  return {"counters mode", {"auto", "off", "require"}};
}

struct CounterOptions {
  CounterMode mode = CounterMode::kAuto;
  std::vector<std::string> metrics;    // further ones of CUPTI's
  std::vector<std::string> libraries;  // of the user's plugins
};

// The plugins of a run on this device, which must outlive them. Throws InputError if the options
// cannot be met.
PluginSet standard_plugins(Device& device, const Peaks& peaks, const CounterOptions& options = {});

}  // namespace layer_bench
