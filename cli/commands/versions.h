#pragma once

#include <string>

namespace layer_bench {

// For --version: the program's, and then a line for each part with its libraries'.
std::string versions_report();

}  // namespace layer_bench
