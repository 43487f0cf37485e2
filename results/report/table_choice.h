#pragma once

#include <functional>
#include <string>
#include <vector>

#include "results/table.h"

// --filter, --sort, --top and --columns.
namespace layer_bench {

// Whether to keep something that goes by these names.
using NameFilter = std::function<bool(const std::vector<std::string>&)>;

// A word names a column even without its unit or its "layer_", in either case. Throws InputError,
// which names the option.
std::string find_column(const Table& table, const std::string& word, const std::string& option);

void keep_matching_rows(Table& table, const NameFilter& filter);

// By "COLUMN", "COLUMN:asc" or "COLUMN:desc": amounts fall, and names and indexes rise, unless it
// says otherwise. Empty cells come last.
void sort_rows(Table& table, const std::string& order);

// By whichever column holds the rows' times.
void put_slowest_first(Table& table);

void keep_first_rows(Table& table, std::size_t count);

// Each row keeps the `sources` of those columns.
void keep_cells(Record& row, const std::vector<std::string>& columns);
void keep_columns(Table& table, const std::vector<std::string>& words);

// Or it is `left_out`, and nothing was.
bool is_empty_column(const Table& table, const std::string& column);

}  // namespace layer_bench
