#pragma once

#include <cstdint>

#include "support/named_enum.h"

// What an imported network keeps of the program that it came from.
namespace layer_bench {

// The part of a training step that a layer is in.
enum class TrainingPhase : std::uint8_t { kForward, kBackward, kOptimizer };
inline EnumWords words_of(TrainingPhase /*enum*/) {
  return {"training_phase", {"forward", "backward", "optimizer"}};
}

// The program whose file a network was read from. It decides how layers pair, and how advice is
// put.
enum class Framework : std::uint8_t { kPyTorch, kOnnx };
inline EnumWords words_of(Framework /*enum*/) { return {"framework", {"pytorch", "onnx"}}; }

}  // namespace layer_bench
