#pragma once

#include <regex.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace layer_bench {

// Selects cases as --benchmark_filter does: an extended regular expression that is searched for,
// negated by a leading "-"; "" and "all" select everything. Google Benchmark's own matching would
// truncate the output file and exit 0 when nothing matches.
class Filter {
 public:
  // Throws InputError for a pattern that is not valid, and calls it by its `source`.
  explicit Filter(const std::string& pattern, const std::string& source = "--benchmark_filter");

  // A pattern may end at the case's name, or at the "/manual_time" that its rows add.
  bool selects(const std::string& case_name) const;

  // For something that goes by several names: a negated pattern must match none of them.
  bool selects_any(const std::vector<std::string>& names) const;

  // If the pattern holds `mark`: a filter that needs only what comes before it in a name, and that
  // selects at least what this one does.
  std::optional<Filter> before(const std::string& mark) const;

  // The pattern that selects this case alone.
  static std::string only(const std::string& case_name);

 private:
  std::string pattern_;
  std::shared_ptr<regex_t> expression_;
  bool is_negated_;
};

}  // namespace layer_bench
