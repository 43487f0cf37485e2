#pragma once

#include <ostream>

#include "results/run.h"

namespace layer_bench {

// A run file: Google Benchmark's schema, with a row on each line.
class JsonWriter final : public RunWriter {
 public:
  JsonWriter(std::ostream& out, const RunHeader& header);

  void add(const Row& row) override;
  void finish(const std::vector<Record>& views) override;

 private:
  void add_item(const Record& item);

  std::ostream& out_;
  bool list_is_empty_ = true;
};

}  // namespace layer_bench
