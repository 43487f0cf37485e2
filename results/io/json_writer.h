#pragma once

#include <ostream>

#include "results/io/run_reader.h"

namespace layer_bench {

// A run file: Google Benchmark's schema, with a row on each line.
class JsonWriter final : public RunWriter {
 public:
  JsonWriter(std::ostream& out, const RunHeader& header);

  void add(const Row& row) override;
  void finish(const std::vector<Record>& views) override;

  // All at once.
  static void write(std::ostream& out, const Run& run);
  // Likewise, for a file as it was read, with every field of its rows.
  static void write_parsed(std::ostream& out, const Value& file);

 private:
  void add_item(const Value& item);
  void begin_list(const std::string& key);
  void end_file();

  std::ostream& out_;
  bool list_is_empty_ = true;
};

}  // namespace layer_bench
