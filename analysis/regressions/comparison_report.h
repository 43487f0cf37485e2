#pragma once

#include <ostream>

#include "analysis/regressions/comparison.h"
#include "results/report/page.h"
#include "results/table.h"

namespace layer_bench {

// CSV and JSON have every case. Unless `shows_all`, a long table for people keeps to the cases that
// matter most; Markdown then fits in a comment on a pull request.
void print_comparison(std::ostream& out, const Comparison& comparison, TableFormat format,
                      bool shows_all);

Page comparison_page(const Comparison& comparison);

// "+12.3% (+9.8% to +14.9%)"; empty if it was not judged.
std::string change_and_interval(const ComparedCase& each);

}  // namespace layer_bench
