#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/figures.h"
#include "results/run.h"

namespace layer_bench {

// The sum over the cases of one network under one set of options.
struct Total {
  std::string variant;
  int measured = 0;
  int left_out = 0;  // skipped or failed
  int disturbed = 0;
  double seconds = 0;
  double slow_own_seconds = 0;  // the part in rows whose `slow_own_kernel` is set
  Figure flops{.value = 0};
  Figure dram_bytes{.value = 0};
  std::string slowest_layer;
  double slowest_seconds = 0;

  void add(const Total& other);
};

// Counts each case once in each of its variants: by its only row, or by the median of its
// repetitions.
class Totals {
 public:
  void add(const Row& row);

  // In the order in which the cases were registered.
  std::vector<Total> by_variant() const;

 private:
  struct CaseTotal {
    List variants;
    Total total;
  };

  std::map<std::int64_t, CaseTotal> cases_;  // by family index
};

}  // namespace layer_bench
