#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "results/run.h"

namespace layer_bench {

// Every line has every column, whatever was skipped. The first ten are Google Benchmark's.
class CsvWriter final : public RunWriter {
 public:
  CsvWriter(std::ostream& out, const RunHeader& header);

  // A whole run, from its JSON.
  static void write_parsed(std::ostream& out, const Value& file);

  void add(const Row& row) override;
  void finish(const std::vector<Record>& views) override;

 private:
  void write_line(Record fields, const Record& layer);

  std::ostream& out_;
  std::vector<std::string> row_columns_;
  std::vector<std::string> layer_columns_;
};

}  // namespace layer_bench
