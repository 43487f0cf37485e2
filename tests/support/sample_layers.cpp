#include "tests/support/sample_layers.h"

#include "benchmarks/bound_layer.h"

namespace layer_bench::testing {

std::vector<std::string> sample_layers() {
  return {
      "op: conv, input: [2, 3, 17, 19], channels: 8, kernel: 3, stride: 2, pad: 1",
      "op: conv, input: [1, 16, 9, 9], channels: 24, kernel: 1, bias: true",
      "op: conv, input: [1, 8, 11, 11], channels: 12, kernel: 3, groups: 4, bias: true",
      "op: conv, input: [1, 24, 10, 10], channels: 24, kernel: 3, groups: 24, pad: same",
      "op: conv, input: [1, 8, 10, 10], channels: 16, kernel: 3, groups: 8",
      "op: conv, input: [1, 8, 15, 15], channels: 8, kernel: 3, dilation: [2, 3], pad: 2",
      "op: conv, input: [1, 8, 12, 12], channels: 8, kernel: [1, 7], pad: [[0, 1], [2, 4]]",
      "op: conv, input: [1, 8, 12, 12], channels: 8, kernel: 3, stride: 2, pad: same",
      "op: conv, input: [1, 8, 5, 5], channels: 8, kernel: 1, pad: 2",
      "op: conv, input: [3, 8, 41], channels: 16, kernel: 5, stride: 2, pad: 2, bias: true",
      "op: conv, input: [1, 8, 5, 6, 7], channels: 8, kernel: [1, 3, 3], pad: [0, 1, 1]",
      "op: dense, input: [1, 37], channels: 19",
      "op: dense, input: [1, 37], channels: 19, bias: true",
      "op: dense, input: [6, 16], channels: 1, bias: true",
      "op: dense, input: [5, 64], channels: 24, bias: true",
      "op: dense, input: [2, 3, 16], channels: 7, bias: true",
      "op: max_pool, input: [2, 16, 12, 12], kernel: 2",
      "op: max_pool, input: [1, 5, 13, 11], kernel: 3, stride: 2, pad: 1",
      "op: max_pool, input: [1, 8, 7, 7], kernel: 2, ceil: true",
      "op: max_pool, input: [4, 4, 12, 12], kernel: 1, stride: 2, ceil: true",
      "op: max_pool, input: [2, 3, 20], kernel: 3, stride: 1, pad: [[2, 0]]",
      "op: avg_pool, input: [1, 32, 7, 7], global: true",
      "op: avg_pool, input: [1, 7, 10, 10], kernel: 3, stride: 2, pad: 1, ceil: true",
      "op: avg_pool, input: [1, 8, 4, 6, 6], kernel: [2, 3, 3], stride: 2",
      "op: batchnorm, input: [2, 16, 6, 6]",
      "op: batchnorm, input: [1, 7, 5, 3], epsilon: 0.5",
      "op: batchnorm, input: [9, 11]",
      "op: batchnorm, input: [2, 3, 2, 2, 3, 2, 2]",
      "op: batchnorm, input: [65536, 1, 1, 1]",
      "op: bias, input: [2, 16, 5, 5]",
      "op: bias, input: [3, 5, 7]",
      "op: bias, input: [4, 9]",
      "op: relu, input: [1, 3, 33, 31]",
      "op: relu, input: [1]",
      "op: transpose, input: [1, 20, 20, 3], axes: [0, 3, 1, 2]",
      "op: transpose, input: [2, 37, 9, 5], axes: [0, 2, 3, 1]",
      "op: transpose, input: [70, 45], axes: [1, 0]",
      "op: transpose, input: [3, 4, 16], axes: [1, 0, 2]",
      "op: transpose, input: [2, 3, 2, 3, 2, 3, 2, 3], axes: [7, 0, 5, 2, 3, 6, 1, 4]",
      "op: transpose, input: [1, 1], axes: [1, 0]",
  };
}

std::string try_op(Device& device, const Op& op, LayoutChoice layout) {
  const Plan plan = device.planner().plan({.chain = {&op}, .layout = layout});
  if (plan.candidates.empty()) return "refused: " + plan.refusal;
  try {
    const BoundLayer checked(device, op, plan.candidates.front());
    return "";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace layer_bench::testing
