#pragma once

#include <map>

#include "results/case_time.h"

namespace layer_bench {

// Learns what the cases' own probe weights miss. One visit's probes are noisy, so a fit over visits
// gives weights that are too small, and a slower machine then looks like slower code. A mean over
// many layers in one process has far less noise.
class SharedSwings {
 public:
  // What to add to a layer's own weights.
  struct Corrections {
    PerProbe at(double memory_share) const { return blend(of_compute, of_memory, memory_share); }
    bool operator==(const Corrections&) const = default;

    PerProbe of_compute{};
    PerProbe of_memory{};
  };

  // The layer's time is `typical` over all its processes. See typical_weights for the share.
  void add(double memory_share, std::size_t process_number, const ProcessTime& process,
           const CaseTime& typical);

  // All 0 if too little was seen.
  Corrections corrections() const;

 private:
  // Each layer counts for both kinds, by its share.
  class Kind {
   public:
    void add(double share, std::size_t process_number, const Swing& swing,
             const PerProbe& shortfall);
    PerProbe correction() const;

   private:
    struct Sum {
      Swing swing;
      double layers = 0;
    };

    std::map<std::size_t, Sum> by_process_;
    PerProbe shortfall_{};  // of the own weights from the typical ones, summed
    double shares_ = 0;
  };

  Kind compute_;
  Kind memory_;
};

}  // namespace layer_bench
