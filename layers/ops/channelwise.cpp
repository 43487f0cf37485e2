#include "layers/ops/channelwise.h"

#include <cmath>

namespace layer_bench {
namespace {

std::int64_t channels_of(const TensorSpec& data) {
  if (data.shape.size() < 2) {
    throw InputError("the input needs a batch and a channel dimension, but is " +
                     shape_text(data.shape));
  }
  return data.shape[1];
}

}  // namespace

Bias::Bias(const TensorSpec& data) : Op(data) {
  add_input({{{channels_of(data)}, data.dtype}, Role::kParameter});
  add_output(data.shape);
}

Expected Bias::reference(const InputValues& values, std::size_t /*output*/,
                         const Index& index) const {
  Expected sum;
  sum.add(values.at(0, offset_of(index, input().shape)));
  sum.add(values.at(1, index[1]));
  return sum;
}

BatchNorm::BatchNorm(const TensorSpec& data, const Attributes& given)
    : Op(data), epsilon_(given.positive_number("epsilon", 1e-5)) {
  const TensorSpec per_channel{.shape = {channels_of(data)}, .dtype = accumulator_of(data.dtype)};
  add_input({per_channel, Role::kParameter, 0.5, 1.5});
  add_input({per_channel, Role::kParameter, -0.5, 0.5});
  add_input({per_channel, Role::kStatistic, -0.5, 0.5});
  add_input({per_channel, Role::kStatistic, 0.5, 1.5});
  add_output(data.shape);
}

Expected BatchNorm::reference(const InputValues& values, std::size_t /*output*/,
                              const Index& index) const {
  const std::int64_t channel = index[1];
  const double factor =
      values.at(kScale, channel) / std::sqrt(values.at(kVariance, channel) + epsilon_);
  Expected sum;
  sum.add(factor * values.at(kData, offset_of(index, input().shape)));
  sum.add(-factor * values.at(kMean, channel));
  sum.add(values.at(kShift, channel));
  return sum;
}

}  // namespace layer_bench
