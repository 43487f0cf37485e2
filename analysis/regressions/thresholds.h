#pragma once

#include <string>
#include <utility>
#include <vector>

#include "benchmarks/cases/filter.h"

namespace layer_bench {

// How much a case's time may change and still count as the same.
class Thresholds {
 public:
  Thresholds() = default;
  // As the options give them; either may be empty. Throws InputError.
  Thresholds(const std::string& usual, const std::string& file);

  double usual() const { return usual_; }

  // That of the first pattern that matches, as a fraction.
  double of(const std::string& case_name) const;

  // A warning for each pattern that matches none of these cases.
  std::vector<std::string> unused(const std::vector<std::string>& case_names) const;

 private:
  struct Override {
    Filter filter;
    double threshold;
    std::string place;
  };

  double usual_ = 0.05;
  std::vector<Override> overrides_;
};

}  // namespace layer_bench
