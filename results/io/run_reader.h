#pragma once

#include <string>
#include <vector>

#include "results/run.h"
#include "support/json_reader.h"

namespace layer_bench {

// A run file of ours, or of any other Google Benchmark program.
struct Run {
  std::string origin;
  Record context;
  Record units;  // of the counters
  std::vector<Row> rows;
  std::vector<Row> views;
  List operator_tables;      // imported ones, which name no layers
  bool was_cut_off = false;  // or was merged with gaps

  bool is_imported() const { return find_field(context, "imported") != nullptr; }
};

// Throws InputError for a later format.
void check_run_format(const Value& context, const std::string& origin);

// Throws InputError if it is no run, or one of a later format.
Run run_from(const ParsedJson& file, const std::string& origin);

// Of the rows as a file has them.
std::int64_t count_rows(const List& rows, Outcome outcome);

}  // namespace layer_bench
