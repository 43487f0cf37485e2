#pragma once

#include <cstdint>
#include <stdexcept>

namespace layer_bench {

enum ExitStatus : std::uint8_t { kFine = 0, kFailure = 1, kBadInput = 2, kUndecided = 3 };

// The user's command or file is wrong. The program prints the message and exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A valid case that this device cannot run. It becomes a skipped row.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace layer_bench
