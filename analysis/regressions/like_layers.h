#pragma once

#include <optional>
#include <vector>

namespace layer_bench {

// The changes' standard deviation, had nothing changed. If many did, the closest-packed part still
// tells.
double scatter_of(std::vector<double> log_ratios);

// The shift that more than half of them have at least.
double shift_of_most(std::vector<double> log_ratios);

// How the other cases of a comparison changed. A machine's state moves layers alike that lean alike
// on memory, so they are each other's controls.
class LikeLayers {
 public:
  struct Change {
    double memory_weight = 0;  // see CaseTime::weights
    double log_ratio = 0;
  };
  struct Group {
    double shift = 0;
    double scatter = 0;
  };

  LikeLayers() = default;
  explicit LikeLayers(std::vector<Change> changes);

  // None if the cases are too few to tell.
  std::optional<Group> of(double memory_weight) const;

 private:
  std::vector<Group> groups_;  // all the cases, or the halves that lean less and more on memory
  double least_weight_of_last_ = 0;
};

}  // namespace layer_bench
