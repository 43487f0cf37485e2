#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/regressions/verdict.h"
#include "results/io/history.h"

namespace layer_bench {
// Where a noisy series changes its level.

// The positions from `begin` up to, but not including, `end`.
struct Segment {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  std::span<const double> of(std::span<const double> series) const {
    return series.subspan(begin, size());
  }
};

// The median of each point and its two neighbours, which removes lone spikes and keeps steps. The
// ends stay as they are.
std::vector<double> without_spikes(std::span<const double> series);

// Binary segmentation, to a fixed depth, wherever the means differ by far more than the noise.
std::vector<Segment> split_at_changes(std::span<const double> series, double noise_deviation);

// Whether two levels fit these neighbours better than one straight line does.
bool is_step(std::span<const double> series, const Segment& before, const Segment& after);

constexpr std::size_t kFewestRunsInTrend = 5;

struct Shift {
  enum class Kind : std::uint8_t { kStep, kCreep };

  Kind kind = Kind::kStep;
  const HistoryPoint* before = nullptr;  // the last run before a step, or the first of a creep
  const HistoryPoint* after = nullptr;   // the first run after a step, or the last of a creep
  double old_seconds = 0;                // as measured
  double new_seconds = 0;
  Judgement judgement;
  bool stands = true;  // later runs have not undone it
};

// One case's times on one machine, without the machine's part. All its work is linear in the runs.
class Trend {
 public:
  // The oldest first. It keeps to the points that were measured and not crowded.
  explicit Trend(std::span<const HistoryPoint> points);

  std::size_t size() const { return log_times_.size(); }
  // Of one run's log time, judged from the changes between neighbours. There must be two runs.
  double variance() const;

  struct Standards {
    double usual_variance = 0;  // over all the trends
    double error_rate = kErrorRate;
    double threshold = 0;
  };
  // Steps up and down, and slow rises, in the order of the runs.
  std::vector<Shift> shifts(const Standards& standards) const;

 private:
  class Search;

  std::vector<const HistoryPoint*> points_;
  std::vector<double> log_times_;
  std::vector<PerProbe> paces_;  // the probes' log ratios to the first run's; 0 without probes
};

}  // namespace layer_bench
