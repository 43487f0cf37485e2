#include "layers/ops/recurrent.h"

#include <algorithm>
#include <array>

#include "importers/onnx/nodes/rules.h"

namespace layer_bench::onnx {
namespace {

void expect_usual_cell(const Translation& node, bool is_lstm) {
  const std::vector<std::string> usual{"sigmoid", "tanh", "tanh"};
  for (std::size_t i = 0;
       const Value& function : value_of(node.node().attributes, "activations").items()) {
    if (lower_case(function.text()) != usual[i++ % (is_lstm ? 3 : 2)]) {
      throw Unsupported("only the usual activations are supported");
    }
  }
  if (node.has_input(7) || !node.numbers("clip").empty() || node.integer("input_forget", 0) != 0) {
    throw Unsupported("peepholes, clip and input_forget are not supported");
  }
}

// ONNX's gates are input, output, forget and new; or update, reset and new.
Flow joined_weights(const Translation& node, const Recurrent& op) {
  using enum Recurrent::Source;
  constexpr std::array kLstmGates{0, 2, 3, 1};
  constexpr std::array kGruGates{1, 0, 2, 0};
  const Flows parts(node.inputs().begin() + 1, node.inputs().begin() + (op.has_bias() ? 4 : 3));
  const std::int64_t rows = op.directions() * op.gates() * op.channels();
  const Shape wanted{rows * op.depth(kInput), rows * op.depth(kState), 2 * rows};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].elements() != wanted[i]) throw InputError("its weights do not fit its input");
  }
  const KnownValues values{&parts};
  if (!values.are_known()) return node.constant(node.input().type, op.weights().shape);

  std::vector<double> joined(op.weights().elements());
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto [direction, own] = std::div(row, op.gates() * op.channels());
    const std::int64_t gate = (op.is_lstm() ? kLstmGates : kGruGates).at(own / op.channels());
    const std::int64_t theirs = (gate * op.channels()) + (own % op.channels());
    for (const Recurrent::Source source : {kInput, kState}) {
      const auto which = static_cast<std::int64_t>(source);
      const std::int64_t depth = op.depth(source);
      for (std::int64_t i = 0; i < depth; ++i) {
        joined[op.matrix_at(direction, source) + (own * depth) + i] =
            values.at(which, ((row - own + theirs) * depth) + i);
      }
      if (!op.has_bias()) continue;
      joined[op.bias_at(direction, source) + own] =
          values.at(2, (((2 * direction) + which) * op.gates() * op.channels()) + theirs);
    }
  }
  return node.constant(node.input().type, op.weights().shape,
                       [&](std::int64_t i) { return joined[i]; });
}

class RecurrentNode {
 public:
  explicit RecurrentNode(Translation& node)
      : node_(node),
        is_lstm_(node.node().type == "LSTM"),
        is_batch_first_(node.integer("layout", 0) != 0),
        direction_(node.text("direction", "forward")) {}

  Flows translated() {
    expect_usual_cell(node_, is_lstm_);
    const Flow& data = node_.input();
    Record attributes{{"channels", node_.input(2).sizes().at(2)},
                      {"bidirectional", direction_ == "bidirectional"},
                      {"batch_first", is_batch_first_},
                      {"bias", node_.has_input(3)},
                      {"states", node_.has_output(1) || node_.has_output(2)}};
    if (!is_lstm_) {
      attributes.emplace_back("linear_before_reset", node_.integer("linear_before_reset", 0) != 0);
    }
    const Recurrent op({{{data.sizes()}}}, Attributes(attributes),
                       is_lstm_ ? Recurrent::Cell::kLstm : Recurrent::Cell::kGru);
    if (node_.has_input(4) &&
        node_.input(4).values != std::vector(op.batch(), static_cast<double>(op.steps()))) {
      node_.mark_inexact("each sequence is taken at its full length");
    }
    Flows inputs{in_order_of_time(data)};
    for (std::int64_t i = 0; i < op.states() && (node_.has_input(5) || node_.has_input(6)); ++i) {
      const Shape state{op.directions(), op.batch(), op.channels()};
      inputs.push_back(node_.has_input(5 + i) && node_.input(5 + i).elements() == product(state)
                           ? swapped(node_.input(5 + i))
                           : node_.constant(data.type, state, [](auto) { return 0; }));
    }
    Flows outputs =
        node_.add_with_outputs(op.name(), inputs, attributes, {joined_weights(node_, op)});
    for (Flow& state : std::span(outputs).subspan(1)) state = swapped(state);
    outputs[0] =
        node_.has_output(0) ? with_directions_apart(in_order_of_time(outputs[0]), op) : Flow();
    return outputs;
  }

 private:
  Flow in_order_of_time(const Flow& sequence) {
    if (direction_ != "reverse") return sequence;
    return node_.add("slice", {sequence}, {{"axis", is_batch_first_ ? 1 : 0}, {"step", -1}});
  }

  // With the batch first, ONNX has it first in the states too.
  Flow swapped(const Flow& state) {
    return is_batch_first_ ? node_.transposed(state, {1, 0, 2}) : state;
  }

  Flow with_directions_apart(const Flow& sequence, const Recurrent& op) {
    const Shape& sizes = sequence.sizes();
    if (!is_batch_first_ && std::min(op.directions(), op.batch()) == 1) {
      return node_.reshaped(sequence, {sizes[0], op.directions(), sizes[1], op.channels()});
    }
    const Flow apart =
        node_.reshaped(sequence, {sizes[0], sizes[1], op.directions(), op.channels()});
    return is_batch_first_ ? apart : node_.transposed(apart, {0, 2, 1, 3});
  }

  Translation& node_;
  bool is_lstm_;
  bool is_batch_first_;
  std::string direction_;
};

}  // namespace

Rules recurrent_rules() {
  const Rule rule = [](Translation& node) { return RecurrentNode(node).translated(); };
  return {{"LSTM", rule}, {"GRU", rule}};
}

}  // namespace layer_bench::onnx
