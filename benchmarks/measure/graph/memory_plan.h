#pragma once

#include <cstdint>
#include <vector>

#include "benchmarks/measure/graph/schedule.h"

// Where each tensor and workspace of a network lies in one block of memory.

namespace layer_bench {

// It is needed from one step to another, both included.
struct Lifetime {
  std::int64_t bytes = 0;
  std::size_t first = 0;
  std::size_t last = 0;
};

struct Placement {
  std::vector<std::int64_t> offsets;  // of each lifetime
  std::int64_t bytes = 0;             // of the block
};

// Each goes, in the order of their first steps, to the lowest place that is free by then, as that
// is the likeliest to be in a cache. Offsets are multiples of 256.
Placement place(const std::vector<Lifetime>& lifetimes);

struct MemoryPlan {
  // Throws InputError if the sizes overflow.
  explicit MemoryPlan(const Schedule& schedule);

  // Of the slots, and after them of each step's workspace. What is given, and the results, last to
  // the end.
  std::vector<Lifetime> lifetimes;
  Placement placement;
  std::int64_t given_bytes = 0;
  std::vector<std::int64_t> bytes_in_use;  // at each step
};

}  // namespace layer_bench
