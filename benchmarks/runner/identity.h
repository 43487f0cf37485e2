#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "benchmarks/runner/messages.h"

namespace layer_bench {

// The variables of the environment that change what the libraries do, sorted.
Record steering_variables();

// "0-3,8". A device's threads narrow it when they are pinned.
std::string allowed_cores();

// Of this process, with the libraries that it has loaded so far.
// Its `path` and `checksum`.
Record describe_file(const std::filesystem::path& path);

Identity own_identity(const std::vector<std::string>& arguments,
                      const std::vector<std::string>& further_variables);

// A line for each thing that differs. Copies of one file do not.
std::vector<std::string> differences(const Identity& old_side, const Identity& new_side);

}  // namespace layer_bench
