#pragma once

#include <array>
#include <string>

namespace layer_bench {

// One launch of a GPU kernel.
struct KernelLaunch {
  std::string name;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;     // of each thread
  int shared_bytes = 0;  // of each block

  bool operator==(const KernelLaunch&) const = default;
};

}  // namespace layer_bench
