#pragma once

#include <string>
#include <string_view>

#include "support/value.h"

namespace layer_bench {

struct ParsedJson {
  Value value;
  // The text ended early. The top level and its lists then hold the items that were complete.
  bool was_cut_off = false;
};

// Throws InputError, which names `origin` and the line.
ParsedJson read_json(std::string_view text, const std::string& origin, int first_line = 1);

// For a run file. It also takes what Google Benchmark writes and JSON forbids: NaN and Infinity,
// which are no numbers here, and line breaks in strings.
ParsedJson read_run_json(std::string text, const std::string& origin);

}  // namespace layer_bench
