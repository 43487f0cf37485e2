#pragma once

#include <string>
#include <vector>

#include "support/value.h"

// The comma lists and ranges that options take. `flag` names the option in messages.
namespace layer_bench {

// The items of all the lists. A comma inside brackets parts nothing.
std::vector<std::string> split_lists(const std::string& flag,
                                     const std::vector<std::string>& lists);

// The same, with each item read as in a network file, and each range expanded: 1..3 is 1, 2, 3;
// 1..8x2 is 1, 2, 4, 8; 3..7+2 is 3, 5, 7.
List parse_values(const std::string& flag, const std::vector<std::string>& lists);

}  // namespace layer_bench
