#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace layer_bench {

using ValueAt = std::function<double(std::int64_t offset)>;

struct StoredTensor {
  std::int64_t elements = 0;
  // Large weights stay in their file until this is called, and in memory while its result lives.
  std::function<ValueAt()> load;
};

// The weights and constants that a model's file holds, in row-major order.
struct StoredValues {
  // Of an input that a network file leaves unnamed, such as a conv's weights.
  static std::string name_of_input(const std::string& layer, std::size_t input) {
    return layer + "#" + std::to_string(input);
  }

  std::map<std::string, StoredTensor> tensors;  // by name
  std::vector<std::string> outputs;  // the tensors that are the model's outputs, in its order
};

}  // namespace layer_bench
