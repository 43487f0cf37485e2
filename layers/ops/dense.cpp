#include "layers/ops/dense.h"

namespace layer_bench {

// The usual scales are those that cuBLASLt takes with an 8-bit output.
Dense::Dense(const TensorSpec& data, const Attributes& given)
    : WeightedOp(data, given, data.dtype == DType::kFp8 ? Scales::kTensor : Scales::kChannel) {
  Shape result = data.shape;
  result.back() = given.count("channels");
  add_output(result, form().output_dtype());
  add_weights({channels(), in_channels()}, channels(), in_channels(), rows());
}

Record Dense::attributes() const {
  Record attributes{{"channels", channels()}, {"bias", has_bias()}};
  append(attributes, form().attributes());
  return attributes;
}

Cost Dense::cost() const {
  return cost_with_macs(checked_multiply(output().elements(), in_channels()));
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
  return finished(sum, values, channel, row);
}

}  // namespace layer_bench
