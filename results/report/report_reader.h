#pragma once

#include "results/io/run_file.h"
#include "results/report/report.h"
#include "results/report/table_choice.h"

namespace layer_bench {

// A section for each variant of each run. With several runs, its name starts with its file's.
// Throws InputError for a run with nothing to show.
Report report_of(std::vector<Run> given);

// For `report --filter`, whose pattern that is. Throws InputError if it matches no layer.
void keep_matching_layers(Report& report, const NameFilter& selects, const std::string& pattern);

}  // namespace layer_bench
