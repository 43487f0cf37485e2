#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/value.h"

namespace layer_bench {

// Strict JSON on one line. Fields that are unknown or not finite are left out, and bytes that are
// not UTF-8 are replaced.
std::string to_json(const Value& value);

struct ParsedJson {
  Value value;
  // The text ended early. The top level and its lists then hold the items that were complete.
  bool was_cut_off = false;
};

// Throws InputError, which names `origin` and the line.
ParsedJson read_json(std::string_view text, const std::string& origin, int first_line = 1);

// Takes an item of the list under that key of the top level, and says whether it has kept it. The
// parsed value then lacks it, so that a long list is never held twice.
using ItemTaker = std::function<bool(const std::string& key, const Value& item)>;

// For a run file. It also takes what Google Benchmark writes and JSON forbids: NaN and Infinity,
// which are no numbers here, and line breaks in strings.
ParsedJson read_run_json(std::string text, const std::string& origin, const ItemTaker& take = {});

}  // namespace layer_bench
