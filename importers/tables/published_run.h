#pragma once

#include <string>

#include "results/io/run_file.h"

namespace layer_bench {

// Adds a row that has its name, and its times in microseconds, to the run and to its last variant.
// One that takes no time becomes a view.
void add_imported_row(Row row, Run& run);

// Every table of XSP's, PyTorch's or YOLOv5's in the text, as one run of the network `name`. Throws
// InputError if there is none.
Run run_from_tables(const std::string& text, const std::string& origin, const std::string& name);

// Drops the figures that an imported run's others determine, for a report to work them out again.
void forget_derived_figures(Run& run);

}  // namespace layer_bench
