#pragma once

#include <cstdint>
#include <optional>

#include "support/named_enum.h"

namespace layer_bench {

enum class Verdict : std::uint8_t {
  kRegressed,
  kImproved,
  kSame,
  kInconclusive,
  kAdded,
  kRemoved,
  kFailed
};
inline EnumWords words_of(Verdict /*enum*/) {
  return {"verdict",
          {"regressed", "improved", "same", "inconclusive", "added", "removed", "failed"}};
}

enum class GateResult : std::uint8_t { kPassed, kFailed, kUndecided, kNone };
inline EnumWords words_of(GateResult /*enum*/) {
  return {"gate", {"passed", "failed", "undecided", "none"}};
}

inline ExitStatus status_of(GateResult gate) {
  if (gate == GateResult::kFailed) return kFailure;
  return gate == GateResult::kUndecided ? kUndecided : kFine;
}

inline bool is_change(Verdict verdict) {
  return verdict == Verdict::kRegressed || verdict == Verdict::kImproved;
}

// A gate is undecided while its evidence allows this ratio.
constexpr double kDoubling = 2;

// The chance that any interval of a whole comparison misses its true ratio.
constexpr double kErrorRate = 0.05;

// Of the log of a new time over an old one.
struct Estimate {
  double log_ratio = 0;
  double standard_error = 0;
  double degrees_of_freedom = 1;
  // How much lower or higher it may be for reasons that are not chance. Either may be infinite.
  double doubt_below = 0;
  double doubt_above = 0;
  std::optional<double> quiet_log_ratio;  // see CaseTime::quiet_seconds
  // The part that like layers have too, if it is small enough to be the machine's.
  double shared_shift = 0;
  double shared_error = 0;  // the part of the standard error that like layers have too
};

struct Judgement {
  double ratio = 1;
  double low = 0;
  double high = 0;
  double detectable = 0;  // the smallest slowdown that this evidence would show 9 times in 10
  Verdict verdict = Verdict::kInconclusive;
  double chance = 0;  // how far its own luck may have moved the log ratio
};

// Of a ratio that lies between those two.
Verdict verdict_between(double low, double high, double threshold);

// A verdict needs the whole of Student's interval to lie beyond the threshold, or within it. The
// error rate is this interval's share of kErrorRate; a threshold of 0.05 is 5%.
Judgement judge(const Estimate& estimate, double error_rate, double threshold);

// For sides that were measured at different times. Any one change of many would fail a gate, so it
// must differ from 0 at that error rate, and from the threshold at 1%. It must also show in the
// quiet times, and with or without the shared shift. `same` must hold with or without that shift
// too, but only at kErrorRate for each end, which keeps it within reach of a noisy machine.
Judgement judge_stored(const Estimate& estimate, double error_rate, double threshold);

}  // namespace layer_bench
