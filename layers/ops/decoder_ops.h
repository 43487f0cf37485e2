#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

// What a language model's serving engine runs as one kernel between its products.
namespace layer_bench {

// The rotary embedding. Each head's first `depth` features turn in pairs, by angles whose cosines
// and sines are the next two inputs: tokens × depth / 2, with or without the batch before that.
//
// The data are batch × heads × tokens × features, or else batch × tokens × the features of all
// `heads`. With `key_heads` they hold queries, keys and values side by side. Those become three
// outputs with their heads second, and the values do not turn. `norm` first takes the RMS norm of
// each query and each key, with a learned scale for either kind.
class Rotary final : public Op {
 public:
  enum Input : std::uint8_t { kData, kCosines, kSines, kScales };

  Rotary(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "rotary"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  bool has_heads_second() const { return input().shape.size() == 4; }
  std::int64_t tokens() const { return input().shape.rbegin()[1]; }
  std::int64_t heads() const { return heads_; }
  std::int64_t key_heads() const { return key_heads_; }
  std::int64_t features() const { return features_; }  // of a head
  std::int64_t depth() const { return depth_; }
  // A pair is two neighbours, and not the same place in each half.
  bool is_interleaved() const { return is_interleaved_; }
  bool has_norm() const { return inputs().size() > kScales; }
  double epsilon() const { return epsilon_; }
  bool has_angles_by_sequence() const {
    return inputs()[kCosines].elements() > tokens() * (depth_ / 2);
  }

 private:
  std::int64_t heads_ = 1;
  std::int64_t key_heads_;
  std::int64_t features_ = 0;
  std::int64_t depth_ = 0;
  bool is_interleaved_;
  double epsilon_;
};

// An activation of the first half of the last dimension, times the second half. With a `limit` it
// is gpt-oss's: both halves are clipped, the sigmoid is steeper, and 1 is added to the second.
class Gated final : public Op {
 public:
  enum class Activation : std::uint8_t { kSilu, kGelu, kGeluTanh };

  Gated(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "gated"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  Activation activation() const { return activation_; }
  double limit() const { return limit_; }  // 0 for none

 private:
  Activation activation_;
  double limit_;
};

inline EnumWords words_of(Gated::Activation /*enum*/) {
  return {"activation", {"silu", "gelu", "gelu_tanh"}};
}

// The RMS norm of the sum of two tensors, over their last dimension. Its second output is that sum.
class AddRmsNorm final : public Op {
 public:
  AddRmsNorm(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "add_rms_norm"; }
  Record attributes() const override { return {{"epsilon", epsilon_}}; }
  Cost cost() const override { return cost_with_flops(checked_multiply(5, output().elements())); }
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  double epsilon() const { return epsilon_; }

 private:
  double epsilon_;
};

}  // namespace layer_bench
