#include "tests/support/sample_layers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "benchmarks/measure/bound_layer.h"
#include "layers/ops/copies.h"
#include "layers/ops/elementwise.h"
#include "layers/ops/reduce.h"
#include "layers/ops/resize.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {

std::string sample_layers_file() { return source_file("scripts/gpu_checks/sample_layers.yaml"); }

std::string sample_network_file() { return source_file("scripts/gpu_checks/sample_network.yaml"); }

std::string sample_model_file(const std::string& name) {
  return source_file("scripts/gpu_checks/sample_models/" + name);
}

std::vector<std::string> listed_sample_layers() {
  constexpr std::string_view kOpening = "  - {";
  std::vector<std::string> layers;
  for (const std::string& line : split(read_file(sample_layers_file()))) {
    if (!line.starts_with(kOpening)) continue;
    layers.push_back(line.substr(kOpening.size(), line.size() - kOpening.size() - 1));
  }
  if (layers.empty()) throw std::runtime_error("there are no sample layers");
  return layers;
}

std::vector<std::string> sample_layers() {
  std::vector<std::string> layers = listed_sample_layers();
  for (const OpKind& kind : elementwise_kinds()) {
    const std::string op = "op: " + kind.name + ",";
    if (std::ranges::any_of(layers, [&](const auto& each) { return each.starts_with(op); })) {
      continue;
    }
    const bool is_binary = kind.operands == OperandForm::kBinary;
    layers.push_back(op + " input: " + (is_binary ? "[[2, 3, 5, 7], [3, 1, 7]]" : "[2, 3, 5, 7]"));
  }
  return layers;
}

std::string random_general_layer(Dice& dice, std::int64_t largest) {
  Shape shape(dice.between(3, 4));
  for (std::int64_t& size : shape) size = dice.between(1, largest);
  const std::int64_t axis = dice.between(0, std::ssize(shape) - 1);
  const std::int64_t size = shape[axis];
  const std::string first = Value(shape).text();
  Shape other = shape;
  other[axis] = dice.between(1, largest);
  const auto any_of = [&](const auto& names) {
    return names.at(dice.between(0, std::ssize(names) - 1));
  };
  switch (dice.between(0, 10)) {
    case 0:
      return fmt::format("op: slice, input: {}, axis: {}, begin: {}, step: {}", first, axis,
                         dice.between(0, size - 1),
                         dice.between(1, 3) * (largest % 2 == size % 2 ? 1 : -1));
    case 1:
      return fmt::format("op: concat, input: [{0}, {1}, {0}], axis: {2}", first,
                         Value(other).text(), axis);
    case 2:
      return fmt::format("op: split, input: {}, axis: {}, parts: {}", first, axis, size);
    case 3:
      return fmt::format("op: upsample, input: {}, scale: {}", first, dice.between(1, 3));
    case 4:
      return fmt::format("op: l2_normalize, input: {}, axis: {}", first, axis);
    case 5:
      return fmt::format("op: {}, input: {}, axis: [{}, {}], keep: {}",
                         any_of(enum_names<ReduceFunction>()), first, axis,
                         (axis + 2) % std::ssize(shape), size % 2 == 0);
    case 6:
      return fmt::format("op: pad, input: {}, axis: {}, before: {}, after: {}, mode: {}", first,
                         axis, size - 1, size / 2, any_of(enum_names<Border>()));
    case 7:
      return fmt::format("op: resize, input: {}, size: {}, mode: {}, align: {}", first, other[axis],
                         size % 2 == 0 ? "linear" : "nearest", any_of(enum_names<Resize::Align>()));
    case 8:
      return fmt::format("op: gather, input: [{}, [{}]], axis: {}", first, other[axis], axis);
    case 9:
      other[axis] = 1;
      return fmt::format("op: expand, input: {}, shape: {}", Value(other).text(), first);
    default:
      other = {shape.begin() + axis, shape.end()};
      for (std::int64_t& broadcast : other) broadcast = dice.between(0, 1) == 0 ? 1 : broadcast;
      return fmt::format("op: sub, input: [{}, {}]", Value(other).text(), first);
  }
}

std::string random_data_layer(Dice& dice, std::int64_t longest) {
  Shape shape{dice.between(1, 3), dice.between(1, 5), dice.between(1, 4)};
  const std::int64_t axis = dice.between(0, 2);
  const std::int64_t length = shape[axis] = dice.between(1, dice.between(0, 1) == 0 ? 40 : longest);
  Shape picks = shape;
  picks[axis] = dice.between(1, 50);
  const std::string data = Value(shape).text();
  const std::string indices = Value(picks).text();
  const bool flag = dice.between(0, 1) == 0;
  const std::array layers{
      fmt::format("op: topk, input: {}, k: {}, largest: {}", data, dice.between(1, length), flag),
      fmt::format("op: sort, input: {}, descending: {}", data, flag),
      fmt::format("op: argmax, input: {}, last: {}", data, flag),
      fmt::format("op: cumsum, input: {}, exclusive: {}, reverse: {}", data, flag, length % 2 == 0),
      fmt::format("op: roll, input: {}, shift: {}", data, dice.between(-9, 9)),
      fmt::format("op: gather_elements, input: [{}, {}]", data, indices),
      fmt::format("op: scatter_elements, input: [{0}, {1}, {1}], reduction: {2}", data, indices,
                  flag ? "add" : "none")};
  return fmt::format("{}, axis: {}", layers.at(dice.between(0, std::ssize(layers) - 1)), axis);
}

std::string random_matmul(Dice& dice) {
  Shape batch(dice.between(0, 3));
  for (std::int64_t& size : batch) size = dice.between(1, 3);
  const auto operand = [&](std::int64_t rows, std::int64_t columns, bool is_transposed) {
    Shape shape(batch.begin() + (dice.between(0, std::ssize(batch)) / 2), batch.end());
    for (std::int64_t& size : shape) size = dice.between(0, 2) == 0 ? 1 : size;
    shape.push_back(is_transposed ? columns : rows);
    shape.push_back(is_transposed ? rows : columns);
    return Value(shape).text();
  };
  const std::int64_t depth = dice.between(1, 9);
  const bool transposes_a = dice.between(0, 1) == 1;
  const bool transposes_b = dice.between(0, 1) == 1;
  const std::string first = operand(dice.between(1, 9), depth, transposes_a);
  const std::string second = operand(depth, dice.between(1, 9), transposes_b);
  return fmt::format("op: matmul, input: [{}, {}], transpose_a: {}, transpose_b: {}", first, second,
                     transposes_a, transposes_b);
}

std::string try_op(Device& device, const Op& op, LayoutChoice layout) {
  const Plan plan = device.planner().plan({.op = &op, .layout = layout});
  if (plan.candidates.empty()) return "refused: " + plan.refusal;
  try {
    const BoundLayer checked(device, op, plan.candidates.front());
    return "";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace layer_bench::testing
