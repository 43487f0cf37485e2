#pragma once

#include <span>
#include <vector>

#include "benchmarks/cases/sweep.h"
#include "benchmarks/runner/case_selection.h"
#include "benchmarks/runner/device_session.h"
#include "benchmarks/runner/local_executor.h"
#include "benchmarks/runner/options.h"

namespace layer_bench {

// The cases of one command line, and the means to measure them in this process.
class Session {
 public:
  // Throws InputError.
  Session(const RunOptions& options, const Selection& selection);

  // Without the views.
  std::span<const Case> cases() const;
  // Of all the shards' cases: see digest_of.
  const std::string& digest() const { return digest_; }

  // The rest opens the device.
  DeviceSession& open();
  Manifest manifest();
  // It must not outlive this.
  LocalExecutor executor(LocalExecutor::Announce announce = [](const auto& /*places*/) {});

 private:
  RunFacts facts_for(const Case& each);

  const RunOptions& options_;
  StoppingRule rule_;
  DeviceSession devices_;
  std::vector<Case> cases_and_views_;
  Value shard_;
  std::optional<Predictor> predictor_;

  // These are of all the shards, so that their files agree.
  SelectedCases selected_;
  std::string digest_;
  std::vector<int> thread_counts_;
};

}  // namespace layer_bench
