#pragma once

#include <regex.h>

#include <memory>
#include <string>

namespace layer_bench {

// Selects cases as --benchmark_filter does: an extended regular expression that is searched for,
// negated by a leading "-"; "" and "all" select everything. Google Benchmark's own matching would
// truncate the output file and exit 0 when nothing matches.
class Filter {
 public:
  // Throws InputError for a pattern that is not valid.
  explicit Filter(const std::string& pattern);

  // A pattern may end at the case's name, or at the "/manual_time" that its rows add.
  bool selects(const std::string& case_name) const;

  // The pattern that selects this case alone.
  static std::string only(const std::string& case_name);

 private:
  std::shared_ptr<regex_t> expression_;
  bool is_negated_;
};

}  // namespace layer_bench
