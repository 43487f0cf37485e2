#pragma once

#include <ostream>

#include "results/run.h"

namespace layer_bench {

// A run as JSON, in Google Benchmark's schema.

// Every release reads the formats from 1 to its newest. Throws InputError for any other, in which
// `what` is the subject: "run.json: the run".
void expect_readable_format(const std::string& what, const Value& format, int newest);

// How much of each measured row is kept. Most readers need only the brief form, which takes half
// the memory; some tables need that with the row's command, or with its tensors and raw samples.
enum class Detail : std::uint8_t { kWhole, kBrief, kWithCommand, kWithTensors };

// Just what the text holds, which may be no rows and no variants. Throws InputError if it is no
// run, or one of a later format.
Run parse_run(std::string text, const std::string& origin, Detail detail = Detail::kWhole);

// It must have rows, and gets variants from them unless its own list them all.
Run completed(Run run);

inline Run read_run(std::string text, const std::string& origin) {
  return completed(parse_run(std::move(text), origin));
}

// It puts each variant and each row on a line.
class JsonWriter final : public RunWriter {
 public:
  JsonWriter(std::ostream& out, const Run& run);

  void add(const Row& row) override { add_item(fields_of(row)); }
  void finish() override;

 private:
  void add_item(const Value& item);
  void begin_list(const std::string& key);

  std::ostream& out_;
  const Run& run_;
  const char* list_end_ = "";
  bool list_is_empty_ = true;
};

std::string run_json(const Run& run);

}  // namespace layer_bench
