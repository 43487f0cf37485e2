#pragma once

#include <span>

#include "benchmarks/runner/options.h"
#include "results/io/run_reader.h"
#include "results/report/report.h"

namespace layer_bench {

// The runs' report, with what their counters point to. Imported layers are looked up in the
// networks of `shapes` by their source names.
Report report_with_findings(std::span<const Run> runs, const SweepOptions& shapes = {});

}  // namespace layer_bench
