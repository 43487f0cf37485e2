#pragma once

#include <string>
#include <vector>

#include "importers/onnx/model.h"

namespace layer_bench::onnx {

// All that is asked of libonnx. It is a module, because it brings some sixty libraries with it.
class Library {
 public:
  virtual ~Library() = default;

  virtual std::string version() const = 0;

  // Local functions are inlined, and a Constant node is one of the constants. Only tensors of up to
  // `most_values` elements get their values, and larger ones of floats a `load`. Both throw
  // InputError.
  virtual Model read_model(const std::string& path, std::int64_t most_values) const = 0;
  virtual Tensor read_tensor(const std::string& path) const = 0;

  // One for each of the node's outputs, as far as it is known. Throws InputError if they do not
  // fit.
  virtual std::vector<Tensor> infer(const Model& model, const Node& node,
                                    const std::vector<Tensor>& inputs) const = 0;
};

extern "C" [[gnu::visibility("default")]] const Library* layer_bench_onnx_library();

// Loads the module. Throws InputError if this build has none.
const Library& library();

}  // namespace layer_bench::onnx
