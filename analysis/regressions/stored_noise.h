#pragma once

#include <span>

#include "analysis/regressions/like_layers.h"
#include "analysis/regressions/pairing.h"
#include "analysis/regressions/verdict.h"

namespace layer_bench {

// The standard error of the machine's part in a change, when the probes moved by these log ratios
// and the weights were learnt from that many visits.
double error_of_machines_part(const PerProbe& probe_changes, int visits);

// A case's own variance, raised towards the usual one, since a small one is likely to be luck.
double cautious_variance(double own, double own_freedom, double usual, double usual_freedom);

// How far two stored times of a case may differ when nothing has changed. It learns that from all
// the distinct cases of a comparison; docs/statistics.md gives the reasons.
class StoredNoise {
 public:
  // The pairs all have times. Without `uses_probes`, the machines are meant to differ.
  StoredNoise(std::span<const CasePair> distinct, const std::string& device_kind, bool uses_probes);

  Estimate estimate(const CasePair& pair) const;
  // The log ratio that is the machine's doing; none without probes.
  std::optional<double> machines_part(const CasePair& pair) const;

 private:
  // What the probes leave of the machine's change.
  struct Drift {
    double shared_shift = 0;     // see Estimate
    double shared_variance = 0;  // if like layers could not tell that shift
    double own_variance = 0;     // of a layer about that shift
    double least_variance = 0;   // that and its processes' together, as like layers show it
  };

  std::optional<double> probes_part(const CasePair& pair) const;
  double log_ratio(const CasePair& pair) const;
  std::optional<double> quiet_log_ratio(const CasePair& pair, double shared_shift) const;
  Drift drift_of(const CasePair& pair) const;
  double variance_of_processes(const CasePair& pair) const;
  // The part of its change that most cases share, if that may not be the code's doing.
  double doubtful_shift(const CasePair& pair) const;

  bool uses_probes_;
  double least_variance_;
  double usual_variance_ = 0;  // between the processes of one run
  double usual_freedom_ = 0;
  double lone_variance_ = 0;  // of a side that is one process
  double common_shift_ = 0;
  LikeLayers like_layers_;
};

}  // namespace layer_bench
