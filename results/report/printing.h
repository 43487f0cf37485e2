#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "results/report/table_choice.h"
#include "results/report/tables.h"

namespace layer_bench {

// Each is empty or 0 if it was not given.
struct TableChoice {
  NameFilter filter;
  std::string sort;
  std::size_t top = 0;
  std::vector<std::string> columns;
};

// Returns what a reader must be told that the format has no place for. Throws InputError if the
// report lacks that table, or the choice is bad or leaves no row.
std::vector<std::string> print_report_table(std::ostream& out, const Report& report,
                                            const TableKind& kind, const TableChoice& choice,
                                            TableFormat format);

// For a terminal: long names are cut, and columns with nothing in them left out.
void fit_to_screen(Table& table);

}  // namespace layer_bench
