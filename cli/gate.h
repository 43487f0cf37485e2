#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regressions/comparison.h"
#include "cli/commands.h"
#include "layers/output_file.h"
#include "results/table.h"

namespace layer_bench {

// What `compare` and `ab` share: the rules before, and the reports and exit status after.
class Gate {
 public:
  // Throws InputError for a bad option, or a report that cannot be written or would replace an
  // input.
  Gate(const GateOptions& options, std::vector<std::string> inputs);

  const Rules& rules() const { return rules_; }
  const Filter& filter() const { return filter_; }

  ExitStatus report(const Comparison& comparison) const;

 private:
  TableFormat format_;
  bool shows_all_;
  Rules rules_;
  Filter filter_;
  std::optional<OutputFile> markdown_;
  std::optional<OutputFile> junit_;
  std::optional<OutputFile> html_;
};

}  // namespace layer_bench
