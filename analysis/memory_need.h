#pragma once

#include <cstdint>
#include <optional>

#include "layers/network.h"

namespace layer_bench {

// The bytes that a whole network holds at once, if each tensor is freed after its last reader.
struct MemoryNeed {
  // None for a trace, which does not show which calls share their weights, and if a layer's cost is
  // unknown.
  static std::optional<MemoryNeed> of(const Network& network);

  std::int64_t bytes() const { return checked_add(checked_add(weights, cache), activations); }

  std::int64_t weights = 0;
  std::int64_t cache = 0;
  std::int64_t activations = 0;
};

}  // namespace layer_bench
