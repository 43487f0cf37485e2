#pragma once

#include <string>
#include <vector>

#include "results/table.h"

namespace layer_bench {

// The columns in which any row has a figure from that source.
std::vector<std::string> columns_from(const Table& table, const std::string& source);

// A line for each flag in the table's rows: how many have it, and what it means.
std::vector<std::string> flag_legend(const Table& table);

}  // namespace layer_bench
