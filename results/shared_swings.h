#pragma once

#include <map>
#include <optional>

#include "results/case_time.h"

namespace layer_bench {

// Learns what the cases' own probe weights miss. One visit's probes are noisy, so a fit over visits
// gives weights that are too small, and a slower machine then looks like slower code. A mean over
// all the layers of one bound in one process has far less noise.
class SharedSwings {
 public:
  // The layer's time is `typical` over all its processes.
  void add(std::optional<bool> is_memory_bound, std::size_t process_number,
           const ProcessTime& process, const CaseTime& typical);

  // To add to the weights of each layer with that bound; all 0 if too little was seen.
  PerProbe further_weights(std::optional<bool> is_memory_bound) const;

 private:
  struct Sum {
    Swing swing;
    int layers = 0;
  };

  std::map<std::optional<bool>, std::map<std::size_t, Sum>> sums_;  // by bound and process
};

}  // namespace layer_bench
