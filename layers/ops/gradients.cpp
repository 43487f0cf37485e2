#include "layers/ops/gradients.h"

#include <cmath>

#include "layers/ops/conv.h"
#include "layers/ops/missing.h"

namespace layer_bench {
namespace {

// The second's values keep the sums near 1.
std::vector<Operand> gradient_operands(const WeightedOp& forward, Pass pass) {
  const bool is_of_data = pass == Pass::kBackwardData;
  const std::int64_t results = (is_of_data ? forward.input() : forward.weights()).elements();
  const std::int64_t terms = divide_rounding_up(forward.cost().macs, results);
  const double bound = std::sqrt(3.0 / static_cast<double>(terms));
  return {{forward.output()},
          {is_of_data ? forward.weights() : forward.input(),
           is_of_data ? Role::kParameter : Role::kData, -bound, bound}};
}

Matmul product_for(const Dense& dense, Pass pass) {
  const bool is_of_data = pass == Pass::kBackwardData;
  const auto matrix = [&](std::int64_t rows, std::int64_t columns) {
    return Operand{{.shape = {rows, columns}, .dtype = dense.dtype()}};
  };
  const Operand gradient = matrix(dense.rows(), dense.channels());
  const Operand second = matrix(is_of_data ? dense.channels() : dense.rows(), dense.in_channels());
  return {{gradient, second}, Attributes({{"transpose_a", !is_of_data}})};
}

}  // namespace

Gradient::Gradient(const WeightedOp& forward, Pass pass)
    : Op(gradient_operands(forward, pass)),
      name_(forward.name()),
      attributes_(forward.attributes()),
      is_of_data_(pass == Pass::kBackwardData),
      forward_cost_(forward.cost()),
      needed_flops_(forward_cost_.needed_flops - forward.bias_adds()) {
  attributes_.emplace_back("pass", name_of(pass));
  add_output((is_of_data_ ? forward.input() : forward.weights()).shape);
}

// Each product of the forward pass has its counterpart.
Cost Gradient::cost() const {
  Cost cost = cost_with_flops(checked_multiply(2, forward_cost_.macs));
  cost.params = forward_cost_.params;
  cost.macs = forward_cost_.macs;
  cost.needed_flops = needed_flops_;
  return cost;
}

// It need not read what the forward pass never does, but must write the zeros of its gradient.
Cost ConvGradient::cost() const {
  const Coverage covered = forward_.window().coverage();
  const Operand& second = inputs()[1];
  const std::int64_t read =
      second.shape[0] * second.shape[1] * (is_of_data() ? covered.weights : covered.inputs);
  Cost cost = Gradient::cost();
  cost.needed_bytes -= (second.elements() - read) * bytes_per_element(dtype());
  return cost;
}

Expected ConvGradient::reference(const InputValues& values, std::size_t /*output*/,
                                 const Index& index) const {
  return is_of_data() ? transposed_sum(*this, forward_.window(), values, index)
                      : of_weight(values, index);
}

Expected ConvGradient::of_weight(const InputValues& values, const Index& index) const {
  const Shape& data = forward_.input().shape;
  const std::vector<WindowAxis>& axes = forward_.window().axes();
  const std::int64_t group = index[0] / (output().shape[0] / forward_.groups());
  Shape pixels = input().shape;
  pixels[1] = 1;
  Expected sum;
  for (std::int64_t pixel = 0; pixel < product(pixels); ++pixel) {
    Index target = index_at(pixel, pixels);
    Index source{target[0], (group * output().shape[1]) + index[1]};
    target[1] = index[0];
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::int64_t place = axes[i].position(target[i + 2], index[i + 2]);
      if (place >= 0 && place < axes[i].input) source.push_back(place);
    }
    if (source.size() < data.size()) continue;  // the tap lies in the padding
    sum.add(values.at(0, offset_of(target, input().shape)) * values.at(1, offset_of(source, data)));
  }
  return sum;
}

DenseGradient::DenseGradient(const Dense& forward, Pass pass)
    : Gradient(forward, pass), product_(product_for(forward, pass)) {}

Expected DenseGradient::reference(const InputValues& values, std::size_t /*output*/,
                                  const Index& index) const {
  return product_.reference(values, 0,
                            index_at(offset_of(index, output().shape), product_.output().shape));
}

std::shared_ptr<const Op> op_of_pass(std::shared_ptr<const Op> forward, Pass pass) {
  if (pass == Pass::kForward || forward->is_view() || !forward->why_missing().empty()) {
    return forward;
  }
  if (forward->packing() != nullptr) {
    return std::make_shared<MissingOp>(*forward, "narrow weights have only a forward pass");
  }
  const auto* conv = dynamic_cast<const Conv*>(forward.get());
  const auto* dense = dynamic_cast<const Dense*>(forward.get());
  if (conv == nullptr && dense == nullptr) {
    return std::make_shared<MissingOp>(*forward,
                                       "only conv and dense have a " + name_of(pass) + " pass");
  }
  if (forward->output().dtype != forward->dtype()) {
    return std::make_shared<MissingOp>(
        *forward,
        "a " + forward->name() + " layer with an 'output_dtype' has no " + name_of(pass) + " pass");
  }
  if (conv != nullptr) return std::make_shared<ConvGradient>(*conv, pass);
  return std::make_shared<DenseGradient>(*dense, pass);
}

}  // namespace layer_bench
