#include "layers/ops/dense.h"

namespace layer_bench {

Dense::Dense(const TensorSpec& data, const Attributes& given) : Op(data) {
  Shape result = data.shape;
  result.back() = given.count("channels");
  add_output(result);
  add_weights({channels(), in_channels()}, in_channels());
  if (given.flag("bias")) add_bias(channels());
}

Cost Dense::cost() const {
  const std::int64_t macs = checked_multiply(output().elements(), in_channels());
  Cost cost =
      cost_with_flops(checked_add(checked_multiply(2, macs), has_bias() ? output().elements() : 0));
  cost.macs = macs;
  return cost;
}

Expected Dense::reference(const InputValues& values, std::size_t /*output*/,
                          const Index& index) const {
  const std::int64_t row = offset_of(index, output().shape) / channels();
  const std::int64_t channel = index.back();
  const std::int64_t depth = in_channels();
  Expected sum;
  for (std::int64_t i = 0; i < depth; ++i) {
    sum.add(values.at(0, (row * depth) + i) * values.at(1, (channel * depth) + i));
  }
  if (has_bias()) sum.add(values.at(2, channel));
  return sum;
}

}  // namespace layer_bench
