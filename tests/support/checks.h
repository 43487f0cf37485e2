#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "support/value.h"
#include "tests/support/dice.h"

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

}  // namespace testing
}  // namespace layer_bench
