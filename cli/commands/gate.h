#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/comparison.h"
#include "cli/commands.h"
#include "results/io/outputs.h"
#include "results/table.h"
#include "support/output_file.h"

namespace layer_bench {

Thresholds load_thresholds(const ThresholdOptions& options);

// What `check`, `compare` and `ab` share: the rules before, and the reports and exit status after.
class Gate {
 public:
  // Throws InputError for a bad option.
  explicit Gate(const GateOptions& options);

  // Once the sides have been read, here or by their workers: see Outputs.
  // The result claims any further files.
  Outputs claim_reports(const std::vector<std::string>& inputs_of_workers = {});

  const Rules& rules() const { return rules_; }
  const Filter& filter() const { return filter_; }

  ExitStatus report(const Comparison& comparison) const;

 private:
  const GateOptions& options_;
  TableFormat format_;
  Rules rules_;
  Filter filter_;
  std::optional<OutputFile> markdown_;
  std::optional<OutputFile> junit_;
  std::optional<OutputFile> html_;
};

}  // namespace layer_bench
