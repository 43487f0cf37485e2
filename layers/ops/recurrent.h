#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// One layer of an LSTM or a GRU, over a whole sequence, with PyTorch's and cuDNN's formulas.
//
// Inputs: batch × steps × features, or with steps first; optionally the initial states, each
// directions × batch × channels; and all the weights as one tensor. Outputs: each step's state,
// with the directions side by side; and with `states`, the final ones. An LSTM has two states, the
// hidden one and the cell's.
class Recurrent final : public WholeOp {
 public:
  enum class Cell : std::uint8_t { kLstm, kGru };
  // What a matrix multiplies: a step's input, or the state of the step before.
  enum class Source : std::uint8_t { kInput, kState };

  Recurrent(const std::vector<Operand>& data, const Attributes& given, Cell cell);

  std::string name() const override { return is_lstm() ? "lstm" : "gru"; }
  Record attributes() const override;
  Cost cost() const override;
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override;
  bool has_8_bit_form() const override { return false; }

  bool is_lstm() const { return cell_ == Cell::kLstm; }
  bool is_batch_first() const { return is_batch_first_; }
  bool has_bias() const { return has_bias_; }
  // False for ONNX's default GRU, whose reset gate comes before the state's product.
  bool is_linear_before_reset() const { return is_linear_before_reset_; }
  bool takes_states() const { return inputs().size() > 2; }
  bool gives_states() const { return outputs().size() > 1; }

  std::int64_t steps() const { return input().shape[is_batch_first_ ? 1 : 0]; }
  std::int64_t batch() const { return input().shape[is_batch_first_ ? 0 : 1]; }
  std::int64_t channels() const { return channels_; }
  std::int64_t directions() const { return directions_; }
  std::int64_t states() const { return is_lstm() ? 2 : 1; }
  // An LSTM's are input, forget, new and output; a GRU's reset, update and new.
  std::int64_t gates() const { return is_lstm() ? 4 : 3; }
  std::int64_t depth(Source source) const {
    return source == Source::kInput ? input().shape[2] : channels_;
  }

  // Offsets in the weights, which are in cuDNN's order: each direction's two matrices, and then
  // each direction's two biases. A matrix has a row for each channel of each gate.
  std::int64_t matrix_at(std::int64_t direction, Source source) const;
  std::int64_t bias_at(std::int64_t direction, Source source) const;
  const TensorSpec& weights() const { return inputs().back(); }

 private:
  Cell cell_;
  std::int64_t channels_;
  std::int64_t directions_;
  bool is_batch_first_;
  bool has_bias_;
  bool is_linear_before_reset_;
};

}  // namespace layer_bench
