#pragma once

#include <string>
#include <vector>

#include "results/json_reader.h"
#include "results/run.h"

namespace layer_bench {

// A run file of ours, or of any other Google Benchmark program.
struct StoredRun {
  std::string origin;
  Record context;
  std::vector<Row> rows;
  bool was_cut_off = false;
};

// Throws InputError if it is no run, or one of a later format.
StoredRun run_from(const ParsedJson& file, const std::string& origin);

}  // namespace layer_bench
