#pragma once

#include <span>

#include "results/io/run_reader.h"
#include "results/report/report.h"

namespace layer_bench {

// A section for each variant of each run. With several runs, its name starts with its file's.
// Throws InputError for a run with nothing to show.
Report report_of(std::span<const Run> runs);

}  // namespace layer_bench
