#pragma once

#include <string>
#include <vector>

namespace layer_bench {

// Each name in at most `width` bytes, with ".." for what is left out. The fields between slashes
// that all names share go first. Then comes the middle, wherever it tells the fewest names apart.
std::vector<std::string> short_names(std::vector<std::string> names, std::size_t width);

}  // namespace layer_bench
