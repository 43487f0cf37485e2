#pragma once

#include <span>

#include "layers/ops/elementwise.h"

namespace layer_bench {

struct Elementwise::Definition {
  enum class Inputs : std::uint8_t {
    kActivation,  // one tensor, with values from `low` to `high`
    kOne,         // one tensor, with the usual values
    kTwo,         // two tensors, or one and the attribute `scalar`
    kMasked,      // a tensor and a mask, and then the second constant
    kThree,
  };
  // As for apply(): `b` and `c` are the further inputs, or else the constants.
  struct Arguments {
    double a;
    double b;
    double c;
    DType dtype;
  };
  // An attribute with its default, and then its name and its default in ONNX.
  struct Constant {
    const char* key = nullptr;
    double fallback = 0;
    const char* onnx_key = nullptr;
    double onnx_fallback = 0;
  };

  MapFunction function;
  OpNames names;
  Expected (*reference)(Arguments);
  Inputs inputs = Inputs::kActivation;
  std::int64_t flops = 1;  // a transcendental function, a root and a comparison each count as 1
  bool commutes = false;
  bool is_decision = false;
  bool is_fusable = false;
  double low = -4;  // this range must reach each piece of the function
  double high = 4;
  std::array<Constant, 2> constants;
};

std::span<const Elementwise::Definition> elementwise_definitions();

}  // namespace layer_bench
