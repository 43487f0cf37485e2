#pragma once

#include <vector>

#include "benchmarks/measure/answer.h"

namespace layer_bench {

// Makes one answer of the visits to a case.
class PooledVisits {
 public:
  PooledVisits() = default;
  // All but the times and the counters come from the answer that bound the case.
  explicit PooledVisits(Answer first) : answer_(std::move(first)) {}

  // A visit that failed makes the case fail.
  void add(const Answer& visit);
  void take_readings(const Answer& visit) { answer_.readings = visit.readings; }

  bool is_measured() const { return answer_.outcome == Outcome::kMeasured; }
  std::size_t count() const { return answer_.visits.size(); }
  // Of the samples so far that did not wait for a core; 0 while they are too few to tell.
  double noise() const { return calm_.noise().value_or(0); }

  Answer answer() &&;

 private:
  Answer answer_;
  Samples calm_;
  Samples crowded_;
  std::vector<Conditions> conditions_;
};

}  // namespace layer_bench
