#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/support/networks.h"

// For checking a reference against numbers written out in a test.
namespace layer_bench::testing {

using Numbers = std::vector<double>;

class ListedValues final : public InputValues {
 public:
  explicit ListedValues(std::vector<Numbers> inputs) : inputs_(std::move(inputs)) {}
  double at(std::size_t input, std::int64_t offset) const override {
    return inputs_.at(input).at(offset);
  }

 private:
  std::vector<Numbers> inputs_;
};

inline Numbers output_of(const std::string& fields, const std::vector<Numbers>& inputs,
                         std::size_t which = 0) {
  const auto op = op_from(fields);
  const TensorSpec& tensor = op->outputs().at(which);
  Numbers output(tensor.elements());
  for (std::int64_t i = 0; i < std::ssize(output); ++i) {
    output[i] = op->reference(ListedValues(inputs), which, index_at(i, tensor.shape)).value;
  }
  return output;
}

}  // namespace layer_bench::testing
