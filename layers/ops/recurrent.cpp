#include "layers/ops/recurrent.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

namespace layer_bench {
namespace {

using Numbers = std::vector<double>;

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

// One sequence of the batch, in one direction.
class Recurrence {
 public:
  using Source = Recurrent::Source;

  Recurrence(const Recurrent& op, const Numbers& weights, std::int64_t direction)
      : op_(op), weights_(weights), direction_(direction), size_(op.channels()) {}

  void advance(const Numbers& input, Numbers& hidden, Numbers& cell) const {
    const Numbers of_input = products(Source::kInput, input);
    Numbers of_state = products(Source::kState, hidden);
    const auto sum = [&](std::int64_t gate, std::int64_t i) {
      return of_input[(gate * size_) + i] + of_state[(gate * size_) + i];
    };
    if (op_.is_lstm()) {
      for (std::int64_t i = 0; i < size_; ++i) {
        cell[i] = (logistic(sum(1, i)) * cell[i]) + (logistic(sum(0, i)) * std::tanh(sum(2, i)));
        hidden[i] = logistic(sum(3, i)) * std::tanh(cell[i]);
      }
      return;
    }
    Numbers reset =
        op_.is_linear_before_reset() ? Numbers(of_state.end() - size_, of_state.end()) : hidden;
    for (std::int64_t i = 0; i < size_; ++i) reset[i] *= logistic(sum(0, i));
    if (!op_.is_linear_before_reset()) reset = products(Source::kState, reset);
    std::copy(reset.end() - size_, reset.end(), of_state.end() - size_);
    for (std::int64_t i = 0; i < size_; ++i) {
      hidden[i] = std::lerp(std::tanh(sum(2, i)), hidden[i], logistic(sum(1, i)));
    }
  }

 private:
  // For each channel of each gate, with its bias.
  Numbers products(Source source, const Numbers& factor) const {
    const double* matrix = &weights_[op_.matrix_at(direction_, source)];
    const std::int64_t biases = op_.bias_at(direction_, source);
    const std::int64_t depth = std::ssize(factor);
    Numbers sums(op_.gates() * size_);
    for (std::int64_t row = 0; row < std::ssize(sums); ++row) {
      sums[row] = std::transform_reduce(factor.begin(), factor.end(), matrix + (row * depth),
                                        op_.has_bias() ? weights_[biases + row] : 0.0);
    }
    return sums;
  }

  const Recurrent& op_;
  const Numbers& weights_;
  std::int64_t direction_;
  std::int64_t size_;
};

Numbers values_from(const InputValues& values, std::size_t input, std::int64_t first,
                    std::int64_t count) {
  Numbers numbers(count);
  for (double& number : numbers) number = values.at(input, first++);
  return numbers;
}

// Calls `take(offset, values)` with each run of channels that the sequence gives to that output.
void run_sequence(const Recurrent& op, const InputValues& values, const Numbers& weights,
                  std::int64_t sequence, std::size_t output, const auto& take) {
  const std::int64_t size = op.channels();
  const std::int64_t features = op.depth(Recurrent::Source::kInput);
  for (std::int64_t direction = 0; direction < op.directions(); ++direction) {
    const std::int64_t state_offset = ((direction * op.batch()) + sequence) * size;
    std::array states{Numbers(size), Numbers(size)};
    for (std::int64_t i = 0; op.takes_states() && i < op.states(); ++i) {
      states.at(i) = values_from(values, 1 + i, state_offset, size);
    }
    const Recurrence recurrence(op, weights, direction);
    for (std::int64_t done = 0; done < op.steps(); ++done) {
      const std::int64_t step = direction == 0 ? done : op.steps() - 1 - done;
      const std::int64_t row =
          op.is_batch_first() ? (sequence * op.steps()) + step : (step * op.batch()) + sequence;
      recurrence.advance(values_from(values, 0, row * features, features), states[0], states[1]);
      if (output == 0) take(((row * op.directions()) + direction) * size, states[0]);
    }
    if (output > 0) take(state_offset, states.at(output - 1));
  }
}

}  // namespace

Recurrent::Recurrent(const std::vector<Operand>& data, const Attributes& given, Cell cell)
    : WholeOp(data),
      cell_(cell),
      channels_(given.count("channels")),
      directions_(given.flag("bidirectional") ? 2 : 1),
      is_batch_first_(given.flag("batch_first", true)),
      has_bias_(given.flag("bias", true)),
      is_linear_before_reset_(given.flag("linear_before_reset", true)) {
  if (data.size() > 1) expect_tensors(data, 1 + states());
  if (input().shape.size() != 3) {
    throw InputError(fmt::format("the input must be {} x features, not {}",
                                 is_batch_first_ ? "batch x steps" : "steps x batch",
                                 shape_text(input().shape)));
  }
  const Shape state{directions_, batch(), channels_};
  for (const Operand& initial : std::span(data).subspan(1)) {
    if (initial.shape == state) continue;
    throw InputError(fmt::format("an initial state must be {}, not {}", shape_text(state),
                                 shape_text(initial.shape)));
  }
  const std::int64_t fan_in = checked_add(input().shape[2], channels_);
  const double bound = std::sqrt(3 / static_cast<double>(fan_in));
  const Shape rows{directions_, gates(), channels_, fan_in + (has_bias_ ? 2 : 0)};
  add_input({{{product(rows)}, dtype()}, Role::kParameter, -bound, bound});
  add_output({input().shape[0], input().shape[1], directions_ * channels_});
  for (std::int64_t i = 0; given.flag("states") && i < states(); ++i) add_output(state);
}

Record Recurrent::attributes() const {
  Record attributes{{"channels", channels_},
                    {"bidirectional", directions_ == 2},
                    {"batch_first", is_batch_first_},
                    {"bias", has_bias_},
                    {"states", gives_states()}};
  if (!is_linear_before_reset_) attributes.emplace_back("linear_before_reset", false);
  return attributes;
}

std::int64_t Recurrent::matrix_at(std::int64_t direction, Source source) const {
  const std::int64_t features = depth(Source::kInput);
  return gates() * channels_ *
         ((direction * (features + channels_)) + (source == Source::kState ? features : 0));
}

std::int64_t Recurrent::bias_at(std::int64_t direction, Source source) const {
  return matrix_at(directions_, Source::kInput) +
         (gates() * channels_ * ((2 * direction) + (source == Source::kState ? 1 : 0)));
}

// Beside its products, each gate of a channel takes about six: its biases, a sigmoid or a tanh, and
// its part in the update.
Cost Recurrent::cost() const {
  const std::int64_t sums = checked_multiply(output().elements(), gates());
  const std::int64_t macs = checked_multiply(sums, depth(Source::kInput) + channels_);
  Cost cost = cost_with_flops(checked_add(checked_multiply(2, macs), checked_multiply(6, sums)));
  cost.macs = macs;
  return cost;
}

// A sequence must be followed from its start, so in a large layer only the batch's ends are.
ExpectedElements Recurrent::references(const InputValues& values, std::size_t output,
                                       std::span<const std::int64_t> sampled) const {
  constexpr std::int64_t kMacsToSpend = 1 << 26;
  constexpr double kSquareOfASum = 0.25;  // a gate's typical one, whose rounding the output shows
  const std::size_t batch_axis = output == 0 && is_batch_first_ ? 0 : 1;
  std::set<std::int64_t> sequences;
  for (const std::int64_t offset : sampled) {
    sequences.insert(index_at(offset, outputs().at(output).shape)[batch_axis]);
  }
  if (cost().macs > kMacsToSpend) sequences = {*sequences.begin(), *sequences.rbegin()};

  const Numbers all_weights = values_from(values, inputs().size() - 1, 0, weights().elements());
  ExpectedElements elements;
  const auto take = [&](std::int64_t first, const Numbers& state) {
    for (auto it = std::ranges::lower_bound(sampled, first);
         it != sampled.end() && *it < first + channels_; ++it) {
      elements[*it] = {state[*it - first], depth(Source::kInput) + channels_, kSquareOfASum};
    }
  };
  for (const std::int64_t sequence : sequences) {
    run_sequence(*this, values, all_weights, sequence, output, take);
  }
  return elements;
}

}  // namespace layer_bench
