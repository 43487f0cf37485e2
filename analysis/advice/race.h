#pragma once

#include <functional>
#include <vector>

#include "analysis/regressions/paired_evidence.h"

// Two ways to do one thing, timed in turns, so that the machine's changes of speed hit both.

namespace layer_bench {

// Runs once, and gives the seconds of the whole, and then those of any parts.
using TimedPass = std::function<std::vector<double>()>;

// As fractions of the old time.
struct Saving {
  Saving operator*(double factor) const {
    return {share * factor, low * factor, high * factor, is_real};
  }

  double share = 0;
  double low = 0;
  double high = 0;
  bool is_real = false;  // beyond the noise
};

class Race {
 public:
  // For about that long, but with at least eight turns each, unless the new one is far behind.
  Race(TimedPass old_way, TimedPass new_way, double seconds);

  // The old way's median, and that times the ratio of the two.
  SlicePair times(std::size_t part = 0) const;
  // Of a whole in which the part has that weight; one under 0.2% of it is not real. If the turns so
  // far hint at a saving but do not prove it, the race goes on to four times as many, once. The
  // intervals of that many questions all hold 19 times in 20.
  Saving settle(std::size_t questions, std::size_t part = 0, double weight = 1);

 private:
  void take_turn();
  bool is_lost() const;
  Estimate estimate(std::size_t part) const;
  Saving saving(std::size_t questions, std::size_t part) const;

  TimedPass old_way_;
  TimedPass new_way_;
  bool has_gone_on_ = false;
  std::vector<std::vector<double>> old_turns_;
  std::vector<std::vector<double>> new_turns_;
};

}  // namespace layer_bench
