#pragma once

#include <map>
#include <string>

#include "benchmarks/measure/graph/host_tensor.h"
#include "benchmarks/measure/graph/stored_values.h"
#include "layers/network.h"

namespace layer_bench {

// The values that no layer computes: a model's own if it has them, and otherwise seeded by name.
// Networks that are bound with one such object compute the same, whatever they fuse.
class GivenValues {
 public:
  explicit GivenValues(StoredValues stored = {}) : stored_(std::move(stored)) {}

  const StoredValues& stored() const { return stored_; }
  // Of all the weights that were asked for so far.
  bool were_weights_stored() const { return !stored_.tensors.empty() && !has_generated_weights_; }

  // An input or a constant of the network.
  ValueAt of_tensor(const std::string& name, Operand operand);

  // An input that is the layer's own. Generated weights are scaled against the size of the layer's
  // data, when first asked for, so that activations neither die out nor overflow.
  ValueAt of_input(const Layer& layer, std::size_t input, double data_rms);

 private:
  // What biases and batch norms make of each channel's sum.
  struct Affine {
    std::vector<double> factors;
    std::vector<double> offsets;
  };

  const StoredTensor* find_stored(const std::string& name, const Operand& operand) const;
  ValueAt of_part(const Layer& part, std::size_t input);
  Affine folded(const Layer& layer);

  StoredValues stored_;
  bool has_generated_weights_ = false;
  std::map<std::string, double> gains_;  // by layer
};

}  // namespace layer_bench
