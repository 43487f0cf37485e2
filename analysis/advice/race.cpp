#include "analysis/advice/race.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "layers/device.h"
#include "support/statistics.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

// The same kernels on other pages of memory can differ by this much, in every turn alike.
constexpr double kPlacementDoubt = 0.01;

std::vector<double> times_of(const std::vector<std::vector<double>>& turns, std::size_t part) {
  std::vector<double> times;
  for (const std::vector<double>& turn : turns) {
    times.push_back(std::max(kShortestSeconds, turn.at(part)));
  }
  return times;
}

}  // namespace

Race::Race(TimedPass old_way, TimedPass new_way, double seconds)
    : old_way_(std::move(old_way)), new_way_(std::move(new_way)) {
  constexpr std::size_t kFewestTurns = 8;
  constexpr std::size_t kMostTurns = 500;
  const WallClock clock;
  const auto goes_on = [&](std::size_t turns) {
    return turns < kFewestTurns || (turns < kMostTurns && clock.seconds() < seconds);
  };
  while (goes_on(new_turns_.size()) && !is_lost()) take_turn();
}

// They take turns to go first, too.
void Race::take_turn() {
  const bool is_old_first = new_turns_.size() % 2 == 0;
  if (is_old_first) old_turns_.push_back(old_way_());
  new_turns_.push_back(new_way_());
  if (!is_old_first) old_turns_.push_back(old_way_());
}

// Giving up early can lose a saving, but never make one up.
bool Race::is_lost() const {
  constexpr std::size_t kFewestTurns = 4;
  constexpr double kFarBehind = 1.1;
  return new_turns_.size() >= kFewestTurns &&
         std::ranges::equal(new_turns_, old_turns_, [](const auto& now, const auto& before) {
           return std::ranges::equal(now, before, [](double part, double old_part) {
             return part > kFarBehind * old_part;
           });
         });
}

Estimate Race::estimate(std::size_t part) const {
  std::vector<double> log_ratios = times_of(new_turns_, part);
  std::ranges::transform(log_ratios, times_of(old_turns_, part), log_ratios.begin(),
                         [](double now, double before) { return std::log(now / before); });
  Estimate estimate = trimmed_estimate(log_ratios);
  estimate.doubt_below = estimate.doubt_above = kPlacementDoubt;
  return estimate;
}

SlicePair Race::times(std::size_t part) const {
  const double old_seconds = median(times_of(old_turns_, part));
  return {old_seconds, old_seconds * std::exp(estimate(part).log_ratio)};
}

Saving Race::saving(std::size_t questions, std::size_t part) const {
  constexpr double kLooks = 2;  // each of which may err
  const Judgement judgement =
      judge(estimate(part), kErrorRate / kLooks / static_cast<double>(questions), 0);
  return {.share = 1 - judgement.ratio,
          .low = 1 - judgement.high,
          .high = 1 - judgement.low,
          .is_real = judgement.verdict == Verdict::kImproved};
}

Saving Race::settle(std::size_t questions, std::size_t part, double weight) {
  constexpr double kLeastShare = 0.002;
  const Saving so_far = saving(questions, part);
  if (!so_far.is_real && so_far.share > std::max(kLeastShare / weight, kPlacementDoubt) &&
      !std::exchange(has_gone_on_, true)) {
    for (std::size_t more = 3 * new_turns_.size(); more > 0; --more) take_turn();
  }
  Saving settled = saving(questions, part) * weight;
  settled.is_real &= settled.share >= kLeastShare;
  return settled;
}

}  // namespace layer_bench
