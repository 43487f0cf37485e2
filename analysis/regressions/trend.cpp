#include "analysis/regressions/trend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/regressions/stored_noise.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

constexpr double kFreedom = 8;  // few, however many runs there are, for the sake of heavy tails

// The sum of squares that two means explain, beyond what one does.
double explained_by_step(double left_sum, double left_count, double total, double count) {
  const double excess = left_sum - (total * left_count / count);
  return excess * excess * count / (left_count * (count - left_count));
}

double explained_by_line(std::span<const double> series) {
  const auto count = static_cast<double>(series.size());
  double position = -(count - 1) / 2;
  double products = 0;
  for (const double point : series) products += point * position++;
  return products * products / (count * ((count * count) - 1) / 12);
}

double sum(std::span<const double> series) {
  return std::accumulate(series.begin(), series.end(), 0.0);
}

void split(std::span<const double> series, const Segment& whole, double least_explained, int depth,
           std::vector<Segment>& segments) {
  const double total = sum(whole.of(series));
  double left_sum = 0;
  double best = least_explained;
  std::size_t cut = whole.begin;
  for (std::size_t at = whole.begin + 1; at < whole.end && depth > 0; ++at) {
    left_sum += series[at - 1];
    const double explained = explained_by_step(left_sum, static_cast<double>(at - whole.begin),
                                               total, static_cast<double>(whole.size()));
    if (explained <= best) continue;
    best = explained;
    cut = at;
  }
  if (cut == whole.begin) return segments.push_back(whole);
  split(series, {whole.begin, cut}, least_explained, depth - 1, segments);
  split(series, {cut, whole.end}, least_explained, depth - 1, segments);
}

}  // namespace

std::vector<double> without_spikes(std::span<const double> series) {
  std::vector<double> smooth(series.begin(), series.end());
  for (std::size_t i = 1; i + 1 < series.size(); ++i) {
    const auto [low, high] = std::minmax(series[i - 1], series[i + 1]);
    smooth[i] = std::clamp(series[i], low, high);
  }
  return smooth;
}

std::vector<Segment> split_at_changes(std::span<const double> series, double noise_deviation) {
  constexpr double kDeviations = 4;
  constexpr int kDeepest = 12;
  std::vector<Segment> segments;
  split(series, {0, series.size()}, std::pow(kDeviations * noise_deviation, 2), kDeepest, segments);
  return segments;
}

bool is_step(std::span<const double> series, const Segment& before, const Segment& after) {
  const std::span<const double> both = Segment{before.begin, after.end}.of(series);
  return explained_by_step(sum(before.of(series)), static_cast<double>(before.size()), sum(both),
                           static_cast<double>(both.size())) >= explained_by_line(both);
}

class Trend::Search {
 public:
  Search(const Trend& trend, const Standards& standards)
      : trend_(trend), standards_(standards), smooth_(without_spikes(trend.log_times_)) {
    constexpr double kLeastVariance = 0.003 * 0.003;
    variance_ =
        std::max(kLeastVariance,
                 cautious_variance(trend.variance(), static_cast<double>(trend.size() - 1) / 2,
                                   standards.usual_variance, kFreedom));
  }

  std::vector<Shift> run() {
    levels_ = distinct_levels();
    std::size_t since_step = 0;
    for (std::size_t i = 1; i < levels_.size(); ++i) {
      const Level& before = levels_[i - 1];
      const Level& after = levels_[i];
      if (!is_step(smooth_, before.runs, after.runs)) continue;
      Shift step = shift_between(before, after, Shift::Kind::kStep);
      const bool is_fluke = may_be_a_spike(before, after);
      if (is_fluke) step.judgement.verdict = Verdict::kInconclusive;
      const Verdict verdict = step.judgement.verdict;
      const bool may_be_slower = step.judgement.ratio > 1 + standards_.threshold && step.stands;
      if (is_change(verdict) || is_fluke) {
        look_for_creep({since_step, after.runs.begin});
        since_step = after.runs.begin;
      }
      const bool is_news =
          verdict == Verdict::kInconclusive ? may_be_slower : verdict != Verdict::kSame;
      if (is_news && (before.runs.end > 1 || may_be_slower)) shifts_.push_back(step);
    }
    look_for_creep({since_step, trend_.size()});
    return shifts_;
  }

 private:
  struct Level {
    Segment runs;
    double log_time = 0;
    PerProbe pace{};
  };

  Level level_of(const Segment& runs) const {
    const std::span<const double> times = runs.of(trend_.log_times_);
    Level level{.runs = runs, .log_time = median({times.begin(), times.end()})};
    for (std::size_t run = runs.begin; run < runs.end; ++run) {
      for (std::size_t i = 0; i < level.pace.size(); ++i) {
        level.pace[i] += trend_.paces_[run][i] / static_cast<double>(runs.size());
      }
    }
    return level;
  }

  Estimate change_between(const Level& before, const Level& after) const {
    constexpr double kOfMedianOverMean = 1.57;
    constexpr double kSharedByNeighbours = 0.02;
    double variance = 0;
    for (const std::size_t runs : {before.runs.size(), after.runs.size()}) {
      variance += variance_ * (((runs > 2 ? kOfMedianOverMean : 1) / static_cast<double>(runs)) +
                               kSharedByNeighbours);
    }
    PerProbe paces{};
    std::ranges::transform(after.pace, before.pace, paces.begin(), std::minus());
    const double of_machine = error_of_machines_part(paces, static_cast<int>(trend_.size()));
    return {.log_ratio = after.log_time - before.log_time,
            .standard_error = std::sqrt(variance + (of_machine * of_machine)),
            .degrees_of_freedom = kFreedom};
  }

  // Joins neighbours that chance could have parted, the likeliest first.
  std::vector<Level> distinct_levels() const {
    std::vector<Level> levels;
    for (const Segment& runs : split_at_changes(smooth_, std::sqrt(variance_))) {
      levels.push_back(level_of(runs));
    }
    const auto clarity = [&](std::size_t i) {
      const Estimate change = change_between(levels[i - 1], levels[i]);
      return std::abs(change.log_ratio) / change.standard_error;
    };
    while (levels.size() > 1) {
      std::size_t weakest = 1;
      for (std::size_t i = 2; i < levels.size(); ++i) {
        if (clarity(i) < clarity(weakest)) weakest = i;
      }
      const Estimate change = change_between(levels[weakest - 1], levels[weakest]);
      if (judge(change, standards_.error_rate, 0).verdict != Verdict::kInconclusive) break;
      levels[weakest - 1] = level_of({levels[weakest - 1].runs.begin, levels[weakest].runs.end});
      levels.erase(levels.begin() + static_cast<std::ptrdiff_t>(weakest));
    }
    return levels;
  }

  // The first run or the last stands alone, and others like it have come and gone.
  bool may_be_a_spike(const Level& before, const Level& after) const {
    if (before.runs.size() > 1 && after.runs.size() > 1) return false;
    const double height = (after.log_time - before.log_time) * (after.runs.size() == 1 ? 1 : -1);
    for (std::size_t i = 0; i < smooth_.size(); ++i) {
      if ((trend_.log_times_[i] - smooth_[i]) / height > 0.5) return true;
    }
    return false;
  }

  // No later level comes back to within the threshold of where it started.
  bool stands(const Level& before, const Level& after) const {
    const double direction = after.log_time > before.log_time ? 1 : -1;
    return std::ranges::all_of(levels_, [&](const Level& later) {
      return later.runs.begin < after.runs.end ||
             direction * (later.log_time - before.log_time) > std::log1p(standards_.threshold);
    });
  }

  double measured_seconds(const Segment& runs) const {
    std::vector<double> seconds;
    for (std::size_t i = runs.begin; i < runs.end; ++i) {
      seconds.push_back(trend_.points_[i]->seconds);
    }
    return median(seconds);
  }

  Shift shift_between(const Level& before, const Level& after, Shift::Kind kind) const {
    const bool is_sudden = kind == Shift::Kind::kStep;
    return {.kind = kind,
            .before = trend_.points_[is_sudden ? before.runs.end - 1 : before.runs.begin],
            .after = trend_.points_[is_sudden ? after.runs.begin : after.runs.end - 1],
            .old_seconds = measured_seconds(before.runs),
            .new_seconds = measured_seconds(after.runs),
            .judgement =
                judge(change_between(before, after), standards_.error_rate, standards_.threshold),
            .stands = stands(before, after)};
  }

  // Sets the first runs of a stretch against its last, in windows of several sizes: a wide one is
  // less noisy, and a narrow one sees more of the rise.
  void look_for_creep(const Segment& stretch) {
    constexpr std::size_t kNarrowest = 3;
    std::optional<Shift> clearest;
    for (std::size_t width = kNarrowest; 2 * width <= stretch.size(); width *= 2) {
      const Shift creep =
          shift_between(level_of({stretch.begin, stretch.begin + width}),
                        level_of({stretch.end - width, stretch.end}), Shift::Kind::kCreep);
      if (!clearest || creep.judgement.low > clearest->judgement.low) clearest = creep;
    }
    if (!clearest || clearest->judgement.verdict != Verdict::kRegressed) return;
    // It accounts for the steps within it that were too small to judge.
    std::erase_if(shifts_, [&](const Shift& step) { return step.after > clearest->before; });
    shifts_.push_back(*clearest);
  }

  const Trend& trend_;
  const Standards& standards_;
  std::vector<double> smooth_;
  double variance_ = 0;
  std::vector<Level> levels_;
  std::vector<Shift> shifts_;
};

Trend::Trend(std::span<const HistoryPoint> points) {
  for (const HistoryPoint& point : points) {
    if (point.outcome == Outcome::kMeasured && !point.was_crowded) points_.push_back(&point);
  }
  std::optional<PerProbe> first_probes;
  for (const HistoryPoint* point : points_) {
    if (!first_probes) first_probes = point->probes;
    log_times_.push_back(std::log(point->seconds));
    paces_.push_back(point->probes && first_probes ? log_ratios(*point->probes, *first_probes)
                                                   : PerProbe{});
  }
  // Between neighbours, so that a real step misleads the fit only once.
  std::vector<Swing> swings;
  for (std::size_t i = 1; i < size(); ++i) {
    Swing& swing = swings.emplace_back(log_times_[i] - log_times_[i - 1]);
    std::ranges::transform(paces_[i], paces_[i - 1], swing.probes.begin(), std::minus());
  }
  const PerProbe weights = fit_probe_weights(swings);
  for (std::size_t i = 0; i < size(); ++i) log_times_[i] -= weighted_sum(weights, paces_[i]);
}

double Trend::variance() const {
  std::vector<double> changes;  // each both ways, so that their median is 0
  for (std::size_t i = 1; i < size(); ++i) {
    changes.insert(changes.end(),
                   {log_times_[i] - log_times_[i - 1], log_times_[i - 1] - log_times_[i]});
  }
  return std::pow(robust_deviation(std::move(changes)), 2) / 2;
}

std::vector<Shift> Trend::shifts(const Standards& standards) const {
  return size() < kFewestRunsInTrend ? std::vector<Shift>() : Search(*this, standards).run();
}

}  // namespace layer_bench
