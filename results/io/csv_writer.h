#pragma once

#include <ostream>

#include "results/run.h"

namespace layer_bench {

// The fields of `layer` that every run has a column for, whatever its rows hold.
const std::vector<std::string>& fixed_layer_columns();

// Every parameter is under `set`. It is also a field, and so a column, if its name is free.
bool gets_own_field(const std::string& param);

// Every line has every column, whatever was skipped. The first ten are Google Benchmark's.
class CsvWriter final : public RunWriter {
 public:
  CsvWriter(std::ostream& out, const Run& run);

  void add(const Row& row) override;
  void finish() override;

 private:
  void write_line(const Record& fields, const Record& layer);

  std::ostream& out_;
  const Run& run_;
  std::vector<std::string> row_columns_;
  std::vector<std::string> layer_columns_;
};

std::string run_csv(const Run& run);

}  // namespace layer_bench
