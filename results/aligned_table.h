#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace layer_bench {

struct TextColumn {
  std::string name;  // "GROUP\nNAME" if it shares a heading with its neighbours
  std::vector<std::string> cells;
  bool is_numeric = false;
  bool is_asked_for = false;  // and so the last to be left out
};

// If the stream has a width that the table exceeds, then in turn: headings take several lines,
// sentences go under their rows, names lose their middles, and minor columns are left out. Returns
// a sentence that names those, if there are any.
std::string print_aligned(std::ostream& out, std::vector<TextColumn> columns);

}  // namespace layer_bench
