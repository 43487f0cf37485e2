#include "tests/support/sample_layers.h"

#include <fmt/format.h>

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
      "op: conv, input: [2, 32, 9, 9], channels: 48, kernel: 3, pad: 1, bias: true",
      "op: dense, input: [3, 64], channels: 32",
      "op: conv_transpose, input: [1, 3, 2, 2], channels: 1, kernel: 2, stride: 2",
      R"(op: conv_transpose, input: [2, 4, 8, 8], channels: 4, kernel: 3, stride: 2, pad: 1, output_pad: 1, groups: 4)",
      R"(op: conv_transpose, input: [1, 16, 5, 6], channels: 24, kernel: [3, 4], stride: [1, 2], pad: same, bias: true)",
      "op: conv_transpose, input: [1, 8, 9], channels: 12, kernel: 3, dilation: 2, groups: 2",
      "op: add, input: [[2, 16, 5, 7], [2, 16, 5, 7]]",
      "op: add, input: [[1, 3, 9, 9, 2], [1, 1, 9, 9, 2]]",
      "op: add, input: [1, 1031, 1], scalar: 7",
      "op: sub, input: [[4, 1, 3], [5, 1]]",
      "op: mul, input: [[2, 32, 5, 5], [1, 32, 1, 1]]",
      "op: mul, input: [[1, 3, 20, 20], [3, 1, 1]]",
      "op: mul, input: [[1, 8, 4, 16], [8, 4, 16]]",
      "op: mul, input: [[33], [1]]",
      "op: div, input: [[3, 50], [3, 50]]",
      "op: div, input: [50], scalar: 2",
      "op: pow, input: [7, 9], scalar: 2",
      "op: pow, input: [7, 9], scalar: -1.5",
      "op: greater, input: [1, 90, 7], scalar: 0.01",
      "op: less, input: [[6, 8], [8]]",
      "op: exp, input: [1, 77, 1]",
      "op: sigmoid, input: [1, 4, 5, 6]",
      "op: where, input: [[2, 40, 3], [2, 40, 3], [3]]",
      "op: fill, input: [3, 21], value: -1.1",
      "op: slice, input: [1, 300, 80], axis: 2, begin: 79",
      "op: slice, input: [2, 3, 10, 12], axis: [2, 3], begin: [1, 0], step: 2",
      "op: slice, input: [1, 3, 6, 6, 85], axis: -1, begin: 2, end: 4",
      "op: slice, input: [2, 32, 5, 5], axis: 1, begin: 16",
      "op: slice, input: [[1, 1, 16, 16, 24], [1, 8, 5, 3]], axis: [2, 3]",
      "op: concat, input: [[2, 16, 5, 5], [2, 32, 5, 5]]",
      "op: concat, input: [[1, 900, 1], [1, 900, 1], [1, 900, 4]], axis: 2",
      "op: concat, input: [[2, 5001], [2, 7], [2, 4100]]",
      "op: concat, input: [[2, 3, 4, 5], [2, 3, 1, 5]], axis: 2",
      "op: split, input: [1, 50, 4], axis: 2, parts: 4",
      "op: split, input: [2, 24, 3, 3], parts: [8, 16]",
      "op: split, input: [3, 260], parts: 130",
      "op: upsample, input: [2, 16, 3, 5], scale: 2",
      "op: upsample, input: [1, 2, 2, 3, 2], scale: [2, 1, 3]",
      "op: softmax, input: [1, 11, 81]",
      "op: softmax, input: [2, 5, 3, 4], axis: 1",
      "op: l2_normalize, input: [1, 40, 3, 3]",
      "op: l2_normalize, input: [2, 3, 300], epsilon: 0.5",
      "op: nms, input: [2, 600, 6], top_k: 60, valid_share: 0.5, overlap: 0.3",
      "op: nms, input: [1, 40, 6], valid_share: 0.2",
      "op: nms, input: [1, 40, 6], valid_share: 0",
  };
}

std::string random_general_layer(Dice& dice, std::int64_t largest) {
  Shape shape(dice.between(3, 4));
  for (std::int64_t& size : shape) size = dice.between(1, largest);
  const std::int64_t axis = dice.between(0, std::ssize(shape) - 1);
  const std::int64_t size = shape[axis];
  const std::string first = Value(shape).text();
  Shape other = shape;
  other[axis] = dice.between(1, largest);
  switch (dice.between(0, 5)) {
    case 0:
      return fmt::format("op: slice, input: {}, axis: {}, begin: {}, step: {}", first, axis,
                         dice.between(0, size - 1), dice.between(1, 3));
    case 1:
      return fmt::format("op: concat, input: [{0}, {1}, {0}], axis: {2}", first,
                         Value(other).text(), axis);
    case 2:
      return fmt::format("op: split, input: {}, axis: {}, parts: {}", first, axis, size);
    case 3:
      return fmt::format("op: upsample, input: {}, scale: {}", first, dice.between(1, 3));
    case 4:
      return fmt::format("op: l2_normalize, input: {}, axis: {}", first, axis);
    default:
      other = {shape.begin() + axis, shape.end()};
      for (std::int64_t& broadcast : other) broadcast = dice.between(0, 1) == 0 ? 1 : broadcast;
      return fmt::format("op: sub, input: [{}, {}]", Value(other).text(), first);
  }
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
