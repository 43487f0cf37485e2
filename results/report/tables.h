#pragma once

#include <span>
#include <string>

#include "results/io/run_file.h"
#include "results/report/report.h"
#include "results/table.h"

// The tables of `report`, as docs/reports.md describes them.
namespace layer_bench {

struct TableKind {
  const char* name;
  const char* title;
  // It has no rows if the report lacks what it shows.
  Table (*make)(const Report&);
  Detail detail = Detail::kBrief;  // that it needs of each row
};

std::span<const TableKind> table_kinds();

// Throws InputError for a name that is unknown.
const TableKind& table_kind(const std::string& name);

// In layer_tables.cpp: a row for each layer, or each of its kernels.
Table cases_table(const Report& report);
// With only those columns, so that a row takes little memory.
Table cases_table_with(const Report& report, const std::vector<std::string>& columns);
Table layers_table(const Report& report);
Table kernels_table(const Report& report);
Table layer_kernels_table(const Report& report);

// In summed_tables.cpp
Table types_table(const Report& report);
Table kernel_names_table(const Report& report);

// Each in a file of its own.
Table operators_table(const Report& report);
Table modules_table(const Report& report);
Table model_table(const Report& report);

Table advice_table(const Report& report);

// For the variants that `profile` ran.
Table whole_networks_table(const Report& report);

// Those rows of modules_table as tables for each network, with up to eight variants side by side.
std::vector<Table> modules_side_by_side(const Table& modules, const Report& report);

}  // namespace layer_bench
