#pragma once

#include <string>

#include "layers/yaml/document.h"

namespace layer_bench::yaml {

// A layer that is plainly written in one framework's words means what it means there. The evidence
// is a prefix (nn.), a name (Conv2d) or a key (kernel_shape), and ours is the meaning without any.
//
// This reads the evidence from an entry whose keys are still as typed, and then rewrites the entry:
//
//   const Dialect dialect(entry);   // {op: nn.Linear, out_features: 4}
//   entry.respell_keys(...);
//   dialect.complete(entry);        // {op: nn.Linear, channels: 4, bias: true}
class Dialect {
 public:
  struct Meaning;

  // Takes out the keys that only the framework has. Fails if its op is another one than ours.
  explicit Dialect(Node& entry);

  // Adds the framework's defaults, and kConventionKey where the layer depends on its input's shape.
  void complete(Node& entry) const;

 private:
  const Meaning* meaning_ = nullptr;  // none if the framework and we agree
  std::string convention_;
};

// No user can give this key, since it is added after the entry's keys have been checked.
constexpr auto kConventionKey = "convention";
constexpr auto kChannelsLast = "channels_last";  // as Keras and TensorFlow write shapes and axes
constexpr auto kStatedChannelsLast = "data_format";     // the same, and the layer says so
constexpr auto kEitherOrder = "either";                 // Keras and ONNX share the op's name
constexpr auto kImplicitSoftmaxAxis = "implicit_axis";  // PyTorch's depends on the rank

}  // namespace layer_bench::yaml
