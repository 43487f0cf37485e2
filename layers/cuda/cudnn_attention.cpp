#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "layers/cuda/cudnn_graphs.h"
#include "support/errors.h"

// cuDNN fuses attention where it finds this very pattern of operations. Its single operation for
// attention takes no causal mask before version 9.21.
namespace layer_bench::cuda {
namespace {

using enum Attention::Input;

constexpr auto kFloat = CUDNN_DATA_FLOAT;

class AttentionGraph {
 public:
  explicit AttentionGraph(const Attention& op) : op_(op), type_(data_type_of(op.dtype())) {}

  Graph build() && {
    Descriptor scores = matmul(input(kQueries), transposed_keys(), for_each_score());
    scores = pointwise(CUDNN_POINTWISE_MUL, {scores, scalar(static_cast<float>(op_.scale()))});
    if (op_.has_mask()) scores = pointwise(CUDNN_POINTWISE_ADD, {scores, input(kMask)});
    if (op_.is_causal()) scores = without_later_keys(scores);
    const Shape& shape = op_.output().shape;
    matmul(softmax(scores), input(kValues),
           tensor_descriptor(kOutputUid, type_, shape, row_major_strides(shape)));
    for (const Operand& operand : op_.inputs()) graph_.inputs.push_back(plain_layout(operand));
    graph_.output = plain_layout(op_.output());
    return std::move(graph_);
  }

 private:
  Descriptor without_later_keys(const Descriptor& scores) {
    const auto index_along = [&](std::int64_t axis) {
      return pointwise(
          pointwise_function(CUDNN_POINTWISE_GEN_INDEX).set(CUDNN_ATTR_POINTWISE_AXIS, axis),
          {scores}, for_each_score(CUDNN_DATA_INT32));
    };
    const Descriptor query = index_along(2);
    const Descriptor key = index_along(3);
    const Descriptor is_seen =
        pointwise(pointwise_function(CUDNN_POINTWISE_CMP_GE, CUDNN_DATA_BOOLEAN), {query, key},
                  for_each_score(CUDNN_DATA_BOOLEAN));
    // As cuDNN's own frontend chooses.
    const float hidden = cudnnGetVersion() < 91000 ? std::numeric_limits<float>::lowest()
                                                   : -std::numeric_limits<float>::infinity();
    return pointwise(CUDNN_POINTWISE_BINARY_SELECT, {scores, scalar(hidden), is_seen});
  }

  Descriptor softmax(const Descriptor& scores) {
    const Descriptor largest = reduce_rows(CUDNN_REDUCE_TENSOR_MAX, scores);
    const Descriptor shifted = pointwise(CUDNN_POINTWISE_SUB, {scores, largest});
    const Descriptor powers = pointwise(CUDNN_POINTWISE_EXP, {shifted});
    const Descriptor sum = reduce_rows(CUDNN_REDUCE_TENSOR_ADD, powers);
    // Only training reads the logarithm of a row's sum, but the pattern must have it.
    const Descriptor logarithm = pointwise(CUDNN_POINTWISE_LOG, {sum}, for_each_row());
    pointwise(CUDNN_POINTWISE_ADD, {largest, logarithm}, for_each_row());
    return pointwise(CUDNN_POINTWISE_DIV, {powers, sum}, for_each_score(type_));
  }

  Descriptor input(Attention::Input which) const {
    Shape shape = op_.shape_of(which);
    shape.insert(shape.begin(), 4 - shape.size(), 1);
    return tensor_descriptor(input_uid(which), type_, shape, row_major_strides(shape));
  }

  Descriptor transposed_keys() const {
    Shape shape = op_.shape_of(kKeys);
    Shape strides = row_major_strides(shape);
    std::swap(shape[2], shape[3]);
    std::swap(strides[2], strides[3]);
    return tensor_descriptor(input_uid(kKeys), type_, shape, strides);
  }

  Descriptor scalar(float value) {
    graph_.scalars.push_back(value);
    return tensor_descriptor(kFirstScalarUid + std::ssize(graph_.scalars) - 1, kFloat, Shape(4, 1),
                             Shape(4, 1));
  }

  Descriptor intermediate(cudnnDataType_t type, const Shape& shape) {
    return tensor_descriptor(next_uid_++, type, shape, row_major_strides(shape));
  }
  Descriptor for_each_score(cudnnDataType_t type = kFloat) {
    return intermediate(type, op_.scores_shape());
  }
  Descriptor for_each_row() {
    const Shape& queries = op_.input().shape;
    return intermediate(kFloat, {queries[0], queries[1], queries[2], 1});
  }

  Descriptor pointwise(cudnnPointwiseMode_t mode, const std::vector<Descriptor>& operands,
                       const std::optional<Descriptor>& result = {}) {
    return pointwise(pointwise_function(mode), operands, result ? *result : for_each_score());
  }

  Descriptor pointwise(const Descriptor& what, const std::vector<Descriptor>& operands,
                       Descriptor result) {
    graph_.operations.push_back(pointwise_operation(what, operands, result));
    return result;
  }

  Descriptor reduce_rows(cudnnReduceTensorOp_t how, const Descriptor& values) {
    Descriptor result = for_each_row();
    graph_.operations.push_back(reduction_operation(how, values, result));
    return result;
  }

  Descriptor matmul(const Descriptor& left, const Descriptor& right, Descriptor result) {
    const Descriptor product = Descriptor(CUDNN_BACKEND_MATMUL_DESCRIPTOR)
                                   .set(CUDNN_ATTR_MATMUL_COMP_TYPE, kFloat)
                                   .finalize();
    graph_.operations.push_back(Descriptor(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR)
                                    .set(CUDNN_ATTR_OPERATION_MATMUL_DESC, product)
                                    .set(CUDNN_ATTR_OPERATION_MATMUL_ADESC, left)
                                    .set(CUDNN_ATTR_OPERATION_MATMUL_BDESC, right)
                                    .set(CUDNN_ATTR_OPERATION_MATMUL_CDESC, result)
                                    .finalize());
    return result;
  }

  const Attention& op_;
  cudnnDataType_t type_;
  Graph graph_{.name = "attention"};
  std::int64_t next_uid_ = kFirstVirtualUid;
};

}  // namespace

void expect_fusable(const Attention& attention, int compute_capability, std::size_t version) {
  constexpr std::int64_t kLargestGridSide = 65'535;
  const auto expect = [](bool holds, const std::string& what_it_lacks) {
    if (!holds) throw Unsupported("cuDNN's fused attention " + what_it_lacks);
  };
  const Shape scores = attention.scores_shape();
  const bool has_one_query = scores[2] == 1;
  expect(bytes_per_element(attention.dtype()) == 2, "takes only fp16 and bf16");
  expect(compute_capability >= 80, "needs a GPU of sm_80 or later");
  expect(attention.input().shape[3] % 8 == 0 && attention.output().shape[3] % 8 == 0,
         "takes only depths in eights");
  expect(!attention.has_mask() || attention.shape_of(kMask).back() == scores[3],
         "needs a mask with a value for each key");
  expect(scores[3] > 1, "needs more than one key");
  // It plans larger ones, and then fails to launch them.
  expect(std::max(scores[0], scores[1]) <= kLargestGridSide,
         "takes a batch and heads of at most 65,535");
  // As cuDNN's own frontend has them. The notes of 9.18.1 still warn of a causal lone query.
  expect(version != 91000 && version != 91001, "is faulty in cuDNN 9.10.0 and 9.10.1");
  expect(!attention.is_causal() || !has_one_query, "is faulty for a single causal query");
  // As PyTorch has it, after its report 193893.
  expect(!has_one_query || compute_capability / 10 != 10 || version < 91900 || version > 92500,
         "gives wrong values for a single query on sm_10x, from cuDNN 9.19 to 9.25.0");
}

Graph attention_graph(const Attention& attention) { return AttentionGraph(attention).build(); }

}  // namespace layer_bench::cuda
