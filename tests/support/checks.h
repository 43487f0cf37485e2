#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "layers/value.h"

namespace layer_bench {

inline std::ostream& operator<<(std::ostream& out, const Value& value) {
  return out << value.text();
}

namespace testing {

using Strings = std::vector<std::string>;

inline ::testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess() << "in: " << text;
  return ::testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

// The same numbers in every run of a property test.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
  }
  double fraction() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace testing
}  // namespace layer_bench
