#include "analysis/regressions/verdict.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace layer_bench {

Verdict verdict_between(double low, double high, double threshold) {
  const double limit = 1 + threshold;
  if (low > limit) return Verdict::kRegressed;
  if (high < 1 / limit) return Verdict::kImproved;
  return low >= 1 / limit && high <= limit ? Verdict::kSame : Verdict::kInconclusive;
}

Judgement judge(const Estimate& estimate, double error_rate, double threshold) {
  constexpr double kPower = 0.9;
  const boost::math::students_t student(estimate.degrees_of_freedom);
  const double reach = quantile(complement(student, error_rate / 2)) * estimate.standard_error;
  const double low = estimate.log_ratio - reach - estimate.doubt_below;
  const double high = estimate.log_ratio + reach + estimate.doubt_above;
  const double limit = std::log1p(threshold);
  const double room_for_chance = quantile(student, kPower) * estimate.standard_error;

  return {.ratio = std::exp(estimate.log_ratio),
          .low = std::exp(low),
          .high = std::exp(high),
          .detectable = std::expm1(limit + reach + estimate.doubt_below + room_for_chance),
          .verdict = verdict_between(std::exp(low), std::exp(high), threshold)};
}

Judgement judge_stored(const Estimate& estimate, double error_rate, double threshold) {
  constexpr double kShareThatProbesMayMiss = 0.3;
  Estimate cautious = estimate;
  cautious.doubt_below += kShareThatProbesMayMiss * std::max(0.0, estimate.machines_part);
  cautious.doubt_above += kShareThatProbesMayMiss * std::max(0.0, -estimate.machines_part);
  Judgement found = judge(cautious, error_rate, threshold);
  const Judgement alone = judge(estimate, std::max(error_rate, 2 * kErrorRate), threshold);
  found.low = std::min(alone.low, std::max(found.low, 1 + threshold));
  found.high = std::max(alone.high, std::min(found.high, 1 / (1 + threshold)));
  if (estimate.quiet_log_ratio) {
    const double quiet = std::exp(*estimate.quiet_log_ratio);
    found.low = std::min(found.low, std::max(quiet, 1 + threshold));
    found.high = std::max(found.high, std::min(quiet, 1 / (1 + threshold)));
  }
  found.verdict = verdict_between(found.low, found.high, threshold);
  return found;
}

}  // namespace layer_bench
