#pragma once

#include <functional>
#include <limits>

#include "analysis/regressions/pairing.h"
#include "analysis/regressions/thresholds.h"
#include "analysis/regressions/verdict.h"

namespace layer_bench {

// What a comparison has found for a pair. Its ratio is new over old, without the machine's part.
// For a case that only one side has, that is instead a factor on the case's own time.
struct TimeChange {
  double old_seconds = 0;
  double new_seconds = 0;
  double ratio = 1;
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double chance = 0;  // see Judgement; 0 if its part of the interval is unknown
};

// None if the pair, whose cases were measured, has no times to go by.
using ChangeOf = std::function<std::optional<TimeChange>(const CasePair&)>;

// One network's total on the two sides, each from that side's own layers and calls. Its interval
// puts the ends of all its layers' intervals together. So it needs no share of the error rate, and
// cannot fail a gate unless a case does, or the layers have changed. Short of the threshold, some
// of the layers' chance errors are taken to cancel.
struct NetworkChange {
  const VariantPair* pair = nullptr;  // only while the pairing lives
  std::string variant;
  std::string old_variant;  // if it is another
  std::int64_t cases = 0;   // layers in either sum
  std::int64_t left_out = 0;
  std::optional<double> coverage;  // the lesser of the two totals'
  std::string lacks;
  TimeChange sum;
  std::optional<TimeChange> end_to_end;
  bool has_other_layers = false;  // or other calls
  Verdict verdict = Verdict::kInconclusive;
  // Measured at most the threshold slower, and surely at most twice that.
  bool is_bounded = false;
  std::vector<std::string> causes;
};

// Of each pair of variants that sums anything, by their numbers, so that b2 comes before b16.
std::vector<NetworkChange> network_changes(const Pairing& pairing, const Thresholds& thresholds,
                                           const ChangeOf& change_of);

}  // namespace layer_bench
