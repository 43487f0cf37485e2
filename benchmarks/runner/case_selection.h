#pragma once

#include <vector>

#include "benchmarks/cases/case.h"
#include "benchmarks/cases/sweep.h"
#include "benchmarks/runner/device_session.h"
#include "benchmarks/runner/options.h"

namespace layer_bench {

struct SelectedCases {
  // The variants that have any of the cases, as a run stores them. The peaks are by threads.
  std::vector<Variant> stored_variants(const std::map<int, Value>& peaks) const;

  std::vector<LoadedVariant> variants;
  std::vector<Case> cases;  // and after them the views
};

// Only `--algo all`, `--kernel` and `profile` open the device, to plan. Throws InputError if
// nothing is selected.
SelectedCases select_cases(const RunOptions& options, const Selection& selection,
                           DeviceSession& devices);

}  // namespace layer_bench
