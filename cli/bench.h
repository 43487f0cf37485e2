#pragma once

#include <span>
#include <vector>

#include "benchmarks/workers/messages.h"
#include "cli/options.h"
#include "cli/workbench.h"

namespace layer_bench {

// The cases of one command line, and the means to measure them in this process.
class Bench {
 public:
  // Throws InputError.
  explicit Bench(const RunOptions& options);

  // Without the views.
  std::span<const Case> cases() const;
  const StoppingRule& rule() const { return rule_; }

  // These open the device.
  Offer offer();
  Answer answer(const Request& request);
  CaseResult result_of(const Case& asked, const SharedAnswer& shared);

 private:
  RunFacts facts_for(const Case& each);

  const RunOptions& options_;
  StoppingRule rule_;
  Workbench workbench_;
  std::vector<Case> cases_and_views_;
};

}  // namespace layer_bench
