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
  const double own_share =
      estimate.shared_error > 0 ? 1 - (estimate.shared_error / estimate.standard_error) : 1;

  return {.ratio = std::exp(estimate.log_ratio),
          .low = std::exp(low),
          .high = std::exp(high),
          .detectable = std::expm1(limit + reach + estimate.doubt_below + room_for_chance),
          .verdict = verdict_between(std::exp(low), std::exp(high), threshold),
          .chance = reach * own_share};
}

Judgement judge_stored(const Estimate& estimate, double error_rate, double threshold) {
  constexpr double kRateAtThreshold = 2 * 0.01;
  Estimate either_way = estimate;
  either_way.doubt_below += std::max(0.0, estimate.shared_shift);
  either_way.doubt_above += std::max(0.0, -estimate.shared_shift);
  Judgement found = judge(either_way, std::max(error_rate, 2 * kErrorRate), threshold);

  Estimate own = estimate;
  own.log_ratio -= estimate.shared_shift;
  const Judgement at_all = judge(own, error_rate, 0);
  const Judgement beyond = judge(own, std::max(error_rate, kRateAtThreshold), threshold);
  const double quiet = std::exp(estimate.quiet_log_ratio.value_or(estimate.log_ratio));
  const double limit = 1 + threshold;
  const double least = std::min({at_all.low * limit, beyond.low, found.low, quiet});
  const double most = std::max({at_all.high / limit, beyond.high, found.high, quiet});
  found.low = least > limit ? least : std::min(found.low, limit);
  found.high = most < 1 / limit ? most : std::max(found.high, 1 / limit);
  found.detectable =
      std::max(at_all.detectable, beyond.detectable) + std::abs(estimate.shared_shift);
  found.verdict = verdict_between(found.low, found.high, threshold);
  return found;
}

}  // namespace layer_bench
