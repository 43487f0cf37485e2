#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/regressions/network_change.h"
#include "analysis/regressions/pairing.h"
#include "analysis/regressions/thresholds.h"
#include "analysis/regressions/verdict.h"

// What `compare` and `ab` find.
namespace layer_bench {

struct Rules {
  // A command of ours that applies them again.
  std::string command(std::vector<std::string> words) const;

  Thresholds thresholds;
  Across across;
  std::set<Verdict> failing{Verdict::kRegressed, Verdict::kFailed};
  std::vector<std::string> arguments;  // that gave them
};

struct ComparedCase {
  std::string name;
  std::string old_name;  // if it is another
  Verdict verdict = Verdict::kInconclusive;
  std::vector<std::string> causes;
  std::optional<double> old_seconds;
  std::optional<double> new_seconds;
  std::optional<Judgement> judgement;
  std::optional<double> machine_ratio;  // the part of the times' ratio that the probes account for
  double threshold = 0;
  int processes = 0;  // on the side that has fewer

  std::string shared_with;
  std::string variant;               // one that it is in
  std::optional<bool> is_same_code;  // unknown unless both sides have their libraries' checksum

  // Of the change that was judged; 0 without one.
  double seconds_lost() const;
};

// "the new run is only shard 1/4"; empty if both sides are whole, or are the same shard.
std::string part_among(const Summary& old_side, const Summary& new_side);

struct Comparison {
  // Takes a pair that lacks a time. One that neither side could run goes to `never_measured`.
  void add_without_times(const CasePair& pair);

  // Takes a pair that has both, with its judgement if it has one.
  ComparedCase& add(const CasePair& pair, const std::optional<Judgement>& judgement);
  // Puts failures first, and then the most time lost; and notes unused thresholds.
  void finish();

  bool is_gate() const { return rules.across.keys.empty(); }
  bool fails(const ComparedCase& each) const;
  // It also fails if a network regressed, or no case ran on both sides.
  bool fails() const;
  // Empty if the evidence is enough to pass; else why it is not.
  std::string why_undecided() const;
  GateResult gate() const;
  bool has_common_case() const;
  int count(Verdict verdict) const;

  // The median over the cases that were judged, of Judgement::detectable.
  std::optional<double> detectable() const;

  Rules rules;
  std::string old_origin;
  std::string new_origin;
  std::vector<std::string> differences;  // between the sides as wholes
  std::vector<ComparedCase> cases;
  std::vector<NetworkChange> networks;
  Record never_measured;  // by case, why

  std::string part;  // see part_among
  std::vector<std::string> notes;
  std::string subject;                 // see subject_of
  std::vector<std::string> to_settle;  // commands, any of which would decide more cases
};

}  // namespace layer_bench
