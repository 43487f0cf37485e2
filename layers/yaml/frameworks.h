#pragma once

#include <cstdint>
#include <string>

#include "layers/yaml/document.h"

namespace layer_bench::yaml {

enum class Framework : std::uint8_t;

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
  bool may_lack_batch_ = false;
};

// No user can give these two keys, since they are added after the entry's own have been checked.
constexpr auto kInputShapeKey = "was_input_shape";  // Keras's, which leaves out the batch
constexpr auto kConventionKey = "convention";       // one of the following

constexpr auto kChannelsLast = "channels_last";  // as Keras and TensorFlow write shapes and axes
constexpr auto kStatedChannelsLast = "stated";   // the same, by the layer's data_format
constexpr auto kLikelyChannelsLast = "likely";   // only by a name, which Paddle and MXNet have too
constexpr auto kEitherOrder = "either";          // Keras and ONNX share the op's name
constexpr auto kImplicitSoftmaxAxis = "implicit_axis";  // PyTorch's depends on the rank

}  // namespace layer_bench::yaml
