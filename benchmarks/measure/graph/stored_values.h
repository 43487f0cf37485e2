#pragma once

#include <map>
#include <string>
#include <vector>

namespace layer_bench {

// The weights and constants that a model's file holds, in row-major order.
struct StoredValues {
  // Of an input that a network file leaves unnamed, such as a conv's weights.
  static std::string name_of_input(const std::string& layer, std::size_t input) {
    return layer + "#" + std::to_string(input);
  }

  std::map<std::string, std::vector<double>> tensors;  // by name
  std::vector<std::string> outputs;  // the tensors that are the model's outputs, in its order
};

}  // namespace layer_bench
