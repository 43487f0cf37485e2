#include "layers/ops/attention.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace layer_bench {
namespace {

using enum Attention::Input;

double scale_of(const Shape& queries, const Attributes& given) {
  return given.positive_number("scale", 1 / std::sqrt(static_cast<double>(queries.back())));
}

void check_shapes(const Shape& queries, const Shape& keys, const Shape& values) {
  const bool have_rank_4 = queries.size() == 4 && keys.size() == 4 && values.size() == 4;
  if (have_rank_4 && keys[0] == queries[0] && queries[1] % keys[1] == 0 && keys[3] == queries[3] &&
      std::equal(keys.begin(), keys.end() - 1, values.begin())) {
    return;
  }
  throw InputError(fmt::format(
      "it takes queries of BxHxQxD, keys of BxGxKxD and values of BxGxKxE, where G divides H; "
      "and not {}, {} and {}",
      shape_text(queries), shape_text(keys), shape_text(values)));
}

// The scaled scores spread by about 1, so that the weights are neither even nor all on one key.
std::vector<Operand> attention_operands(std::vector<Operand> data, const Attributes& given) {
  if (data.size() != 4) expect_tensors(data, 3);
  check_shapes(data[kQueries].shape, data[kKeys].shape, data[kValues].shape);
  const Shape& queries = data[kQueries].shape;
  data[kKeys].high = 3 / (scale_of(queries, given) * std::sqrt(static_cast<double>(queries[3])));
  data[kKeys].low = -data[kKeys].high;
  return data;
}

}  // namespace

Attention::Attention(const std::vector<Operand>& data, const Attributes& given)
    : Op(attention_operands(data, given)),
      is_causal_(given.flag("causal")),
      scale_(scale_of(input().shape, given)) {
  Shape shape = scores_shape();
  if (has_mask() && broadcast_shape(shape, shape_of(kMask)) != shape) {
    throw InputError(fmt::format("the mask {} does not broadcast to the scores, {}",
                                 shape_text(shape_of(kMask)), shape_text(shape)));
  }
  shape.back() = shape_of(kValues).back();
  add_output(shape);
}

Shape Attention::scores_shape() const {
  Shape shape = input().shape;
  shape.back() = shape_of(kKeys)[2];
  return shape;
}

// Beside the two products, a score takes a multiply, any mask's add, and a softmax's five.
Cost Attention::cost() const {
  const Shape scores = scores_shape();
  const std::int64_t macs_each = input().shape[3] + output().shape[3];
  const std::int64_t flops_each = (2 * macs_each) + (has_mask() ? 7 : 6);
  Cost cost = cost_with_flops(checked_multiply(product(scores), flops_each));
  cost.macs = product(scores) * macs_each;
  if (!is_causal_) return cost;
  const std::int64_t seen = std::min(scores[2], scores[3]);  // by the last query
  const std::int64_t pairs = (scores[2] * seen) - (seen * (seen - 1) / 2);
  cost.needed_flops = scores[0] * scores[1] * pairs * flops_each;
  cost.needed_bytes -=
      (inputs()[kKeys].bytes() + inputs()[kValues].bytes()) / scores[3] * (scores[3] - seen);
  if (has_mask()) {
    cost.needed_bytes -=
        inputs()[kMask].bytes() / scores[2] / scores[3] * ((scores[2] * scores[3]) - pairs);
  }
  return cost;
}

Expected Attention::reference(const InputValues& values, std::size_t /*output*/,
                              const Index& index) const {
  const Shape& keys = shape_of(kKeys);
  const std::int64_t head = index[1] / (input().shape[1] / keys[1]);
  const std::int64_t query = offset_of({index[0], index[1], index[2], 0}, input().shape);
  const std::int64_t first_key = offset_of({index[0], head, 0, 0}, keys) / keys[3];
  const std::int64_t seen = is_causal_ ? std::min(keys[2], index[2] + 1) : keys[2];

  std::vector<double> weights(seen);
  for (std::int64_t key = 0; key < seen; ++key) {
    for (std::int64_t i = 0; i < keys[3]; ++i) {
      weights[key] += scale_ * values.at(kQueries, query + i) *
                      values.at(kKeys, ((first_key + key) * keys[3]) + i);
    }
    if (!has_mask()) continue;
    weights[key] +=
        values.at(kMask, broadcast_offset({index[0], index[1], index[2], key}, shape_of(kMask)));
  }
  const double largest = std::ranges::max(weights);
  double total = 0;
  for (double& weight : weights) {
    weight = std::exp(weight - largest);
    total += weight;
  }

  Expected sum;
  for (std::int64_t key = 0; key < seen; ++key) {
    sum.add(weights[key] / total *
            values.at(kValues, ((first_key + key) * output().shape[3]) + index[3]));
  }
  sum.terms += keys[2] * keys[3];
  sum.sum_of_squares *= 4;  // the exponential magnifies the rounding of a score
  return sum;
}

}  // namespace layer_bench
