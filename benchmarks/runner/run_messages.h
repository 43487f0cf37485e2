#pragma once

#include <map>
#include <string>
#include <vector>

#include "benchmarks/measure/measurement.h"

namespace layer_bench {

// What a user must hear at the end of a run, with each cause said once.
class RunMessages {
 public:
  void add(std::size_t case_index, const std::string& case_name, const Measurement& result);

  // "skipped: why (conv/... and 2 more)". Of many reasons to skip, only the first are spelled out.
  std::vector<std::string> messages(bool rows_show_skips = false) const;

  // A shard may hold only cases that are skipped, although its run does not.
  void allow_measuring_nothing() { must_measure_ = false; }

  // There were cases, and none was measured.
  bool is_empty_handed() const { return (has_failed_ || has_skipped_) && must_measure_; }
  bool is_failure() const { return has_failed_ || is_empty_handed(); }

 private:
  using Cause = std::pair<std::string, std::string>;  // "error" and its message, say
  using Names = std::map<std::size_t, std::string>;   // of cases, by index

  std::map<Cause, Names> cases_;
  bool must_measure_ = true;  // until a case is
  bool has_skipped_ = false;
  bool has_failed_ = false;
};

}  // namespace layer_bench
