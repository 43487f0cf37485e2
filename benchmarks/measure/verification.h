#pragma once

#include <functional>
#include <string>
#include <vector>

#include "layers/device.h"

// Checks of outputs that time nothing.
namespace layer_bench {

struct Verification {
  enum class Status : std::uint8_t { kPassed, kFailed, kUnsupported };

  std::string name;
  Status status = Status::kPassed;
  std::string message;
  std::vector<std::string> engines;
};

inline EnumWords words_of(Verification::Status /*enum*/) {
  return {"status", {"passed", "failed", "unsupported"}};
}

// The check passes unless it throws.
Verification verify(const std::string& name, const std::function<void(Verification&)>& check);

// The op's outputs for those inputs, all row-major, from the device's first engine, which joins
// `engines`. Throws Unsupported if there is none.
std::vector<std::vector<double>> run_on_values(Device& device, const Op& op, LayoutChoice layout,
                                               const std::vector<std::vector<double>>& inputs,
                                               std::vector<std::string>& engines);

}  // namespace layer_bench
