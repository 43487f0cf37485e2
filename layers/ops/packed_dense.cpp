#include "layers/ops/packed_dense.h"

#include "layers/ops/dense.h"
#include "layers/ops/matmul.h"

namespace layer_bench {

PackedDense::PackedDense(std::string name, const TensorSpec& data, const Attributes& given,
                         Packing packing)
    : Op(data), name_(std::move(name)), packing_(packing) {
  const auto written = given.choice<DType>("output_dtype", dtype());
  if (written != dtype() && (is_8_bit(written) || is_integer(written))) {
    throw AttributeError("output_dtype", "must be fp16, bf16 or fp32 with these 'weights'");
  }
  Shape shape = data.shape;
  shape.back() = packing.channels;
  add_output(shape, written);
  add_input(packing.weights());
  add_input(packing.scales(dtype()));
  if (given.flag("bias")) add_input({{{packing.channels}, written}, Role::kParameter});
}

Record PackedDense::attributes() const {
  Record attributes{{"channels", packing_.channels}, {"bias", has_bias()}};
  append(attributes, packing_.attributes());
  if (output().dtype != dtype()) attributes.emplace_back("output_dtype", name_of(output().dtype));
  return attributes;
}

Cost PackedDense::cost() const {
  const std::int64_t macs = checked_multiply(output().elements(), packing_.depth);
  Cost cost =
      cost_with_flops(checked_add(checked_multiply(2, macs), has_bias() ? output().elements() : 0));
  cost.macs = macs;
  cost.params = checked_multiply(packing_.channels, packing_.depth + (has_bias() ? 1 : 0));
  return cost;
}

Expected PackedDense::reference(const InputValues& values, std::size_t /*output*/,
                                const Index& index) const {
  const std::int64_t first = offset_of(index, output().shape) / packing_.channels * packing_.depth;
  Expected sum;
  for (std::int64_t i = 0; i < packing_.depth; ++i) {
    sum.add(values.at(kData, first + i) *
            packing_.weight_at(values, kWeights, kScales, index.back(), i));
  }
  if (has_bias()) sum.add(values.at(kBias, index.back()));
  return sum;
}

std::shared_ptr<const Op> make_dense(const std::vector<Operand>& data, const Attributes& given) {
  expect_tensors(data, 1);
  const auto packing = Packing::of(given, given.count("channels"), data[0].shape.back());
  if (!packing) return std::make_shared<const Dense>(data[0], given);
  return std::make_shared<const PackedDense>("dense", data[0], given, *packing);
}

std::shared_ptr<const Op> make_matmul(const std::vector<Operand>& data, const Attributes& given) {
  auto matmul = std::make_shared<const Matmul>(data, given);
  const auto packing = Packing::of(given, matmul->columns(), matmul->depth());
  if (!packing) return matmul;
  if (data[1].shape.size() != 2 || matmul->is_transposed(0)) {
    throw AttributeError("weights",
                         "needs a second input that is one matrix, and no 'transpose_a'");
  }
  return std::make_shared<const PackedDense>("matmul", data[0], given, *packing);
}

}  // namespace layer_bench
