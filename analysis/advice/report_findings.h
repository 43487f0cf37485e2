#pragma once

#include "benchmarks/runner/options.h"
#include "results/io/run_file.h"
#include "results/report/report.h"

namespace layer_bench {

// The runs' report, with what their counters point to. Imported layers are looked up in the
// networks of `shapes` by their source names.
Report report_with_findings(std::vector<Run> runs, const SweepOptions& shapes = {});

// That report of one run, as HTML.
std::string page_with_findings(Run run);

}  // namespace layer_bench
