#pragma once

#include <memory>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"
#include "layers/ops/product_form.h"

namespace layer_bench {

// An op that sums products of its data and its weights. Inputs: data, weights, the bias if it has
// one, and in an 8-bit dtype its scales.
class WeightedOp : public Op {
 public:
  enum Input : std::uint8_t { kData, kWeights, kBias };

  const TensorSpec& weights() const { return inputs()[kWeights]; }
  bool has_bias() const { return has_bias_; }
  const ProductForm& form() const { return form_; }
  bool has_scale() const { return form_.scales().has_value(); }
  // The dimension of the data and of the output that holds their channels.
  virtual std::size_t channel_axis() const { return 1; }
  std::int64_t bias_adds() const { return has_bias_ ? output().elements() : 0; }

 protected:
  WeightedOp(const TensorSpec& data, const Attributes& given, Scales usual = Scales::kChannel)
      : Op(data), has_bias_(given.flag("bias")), form_(data.dtype, given, usual) {}

  // Adds all the inputs but the data, with ranges that suit sums of `fan_in` products.
  void add_weights(Shape shape, std::int64_t channels, std::int64_t fan_in, std::int64_t rows = 0);

  Cost cost_with_macs(std::int64_t macs) const;

  // The sum of the products, scaled and with its bias.
  Expected finished(Expected sum, const InputValues& values, std::int64_t channel,
                    std::int64_t row = 0) const;

 private:
  bool has_bias_;
  ProductForm form_;
};

// The same kind of op on other data, with those attributes in place of its own.
std::shared_ptr<const WeightedOp> remade(const WeightedOp& op, const TensorSpec& data,
                                         Record changes);

}  // namespace layer_bench
