#pragma once

#include <map>
#include <span>

#include "analysis/regressions/pairing.h"
#include "analysis/regressions/verdict.h"

namespace layer_bench {

// The standard error of the machine's part in a change, when the probes moved by these log ratios
// and the weights were learnt from that many visits.
double error_of_machines_part(const PerProbe& probe_changes, int visits);

// A case's own variance, raised towards the usual one, since a small one is likely to be luck.
double cautious_variance(double own, double own_freedom, double usual, double usual_freedom);

// How far two stored times of a case may differ when nothing has changed. It learns that from all
// the distinct cases of a comparison; docs/regressions.md gives the reasons.
class StoredNoise {
 public:
  // The pairs all have times. Without `uses_probes`, the machines are meant to differ.
  StoredNoise(std::span<const CasePair> distinct, const std::string& device_kind, bool uses_probes);

  Estimate estimate(const CasePair& pair) const;
  // The log ratio that the probes account for; none without them.
  std::optional<double> machines_part(const CasePair& pair) const;

 private:
  double log_ratio(const CasePair& pair) const;
  std::optional<double> quiet_log_ratio(const CasePair& pair) const;
  double variance_of_drift(const CasePair& pair) const;
  // The part of its change that most cases share, if that may not be the code's doing.
  double doubtful_shift(const CasePair& pair) const;

  bool uses_probes_;
  double least_variance_;
  double usual_variance_ = 0;  // between the processes of one run
  double usual_freedom_ = 0;
  double lone_variance_ = 0;  // of a side that is one process
  double common_shift_ = 0;
  std::map<std::string, double> scatter_by_bound_;  // of the changes, where there are enough
};

}  // namespace layer_bench
