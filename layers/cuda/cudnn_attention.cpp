#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "layers/cuda/cudnn_graphs.h"
#include "support/errors.h"

// cuDNN fuses attention where it finds this very pattern of operations. Its single operation for
// attention takes no causal mask before version 9.21.
namespace layer_bench::cuda {
namespace {

using enum Attention::Part;

constexpr auto kFloat = CUDNN_DATA_FLOAT;
constexpr auto kInteger = CUDNN_DATA_INT32;

// A lone query that is aligned at the end sees the last key.
bool hides_later_keys(const Attention& op) {
  return op.is_causal() && (!op.aligns_at_end() || op.input().shape[2] > 1);
}

bool hides_earlier_keys(const Attention& op) {
  return op.window() > 0 && op.window() < op.scores_shape()[3];
}

// Whether a query's place differs from that of its last key.
bool is_shifted(const Attention& op) {
  const Shape scores = op.scores_shape();
  return op.aligns_at_end() && (op.has(kKeyCounts) || scores[2] != scores[3]);
}

class AttentionGraph {
 public:
  explicit AttentionGraph(const Attention& op) : op_(op), type_(data_type_of(op.dtype())) {}

  Graph build() && {
    Descriptor scores = matmul(input(kQueries), cached(kKeys), for_each_score(),
                               CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC);
    scores = pointwise(CUDNN_POINTWISE_MUL, {scores, scalar(static_cast<float>(op_.scale()))});
    if (op_.softcap() > 0) scores = capped(scores);
    if (op_.has(kMask)) scores = pointwise(CUDNN_POINTWISE_ADD, {scores, input(kMask)});
    if (op_.has(kKeyCounts)) scores = without_absent_keys(scores);
    if (hides_later_keys(op_)) scores = without_later_keys(scores);
    if (hides_earlier_keys(op_)) scores = without_earlier_keys(scores);
    const Shape& shape = op_.output().shape;
    const Descriptor weights = softmax(scores);
    matmul(weights, cached(kValues),
           tensor_descriptor(kOutputUid, type_, shape, row_major_strides(shape)),
           CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC);
    graph_.inputs = plain_candidate(op_, {}).inputs;
    graph_.output = plain_layout(op_.output());
    return std::move(graph_);
  }

 private:
  Descriptor capped(const Descriptor& scores) {
    const Descriptor cap = scalar(static_cast<float>(op_.softcap()));
    const Descriptor shares = pointwise(CUDNN_POINTWISE_DIV, {scores, cap});
    return pointwise(CUDNN_POINTWISE_MUL, {pointwise(CUDNN_POINTWISE_TANH_FWD, {shares}), cap});
  }

  // Of each score's query, and of its key.
  std::pair<Descriptor, Descriptor> places_of(const Descriptor& scores) {
    const auto along = [&](std::int64_t axis) {
      return pointwise(
          pointwise_function(CUDNN_POINTWISE_GEN_INDEX).set(CUDNN_ATTR_POINTWISE_AXIS, axis),
          {scores}, for_each_score(kInteger));
    };
    return {along(2), along(3)};
  }

  Descriptor in_type(cudnnDataType_t type, cudnnPointwiseMode_t mode, const Descriptor& left,
                     const Descriptor& right) {
    return pointwise(pointwise_function(mode, type), {left, right}, for_each_score(type));
  }
  Descriptor holds(cudnnPointwiseMode_t mode, const Descriptor& left, const Descriptor& right) {
    return in_type(CUDNN_DATA_BOOLEAN, mode, left, right);
  }

  // The number of keys or of queries, of each sequence or of all.
  Descriptor count_of(Attention::Part counts) {
    return op_.has(counts) ? input(counts)
                           : whole_scalar(op_.scores_shape()[counts == kKeyCounts ? 3 : 2]);
  }

  Descriptor only_where(const Descriptor& is_seen, const Descriptor& scores) {
    // As cuDNN's own frontend chooses.
    const float hidden = cudnnGetVersion() < 91000 ? std::numeric_limits<float>::lowest()
                                                   : -std::numeric_limits<float>::infinity();
    return pointwise(CUDNN_POINTWISE_BINARY_SELECT, {scores, scalar(hidden), is_seen});
  }

  Descriptor without_absent_keys(const Descriptor& scores) {
    const auto [query, key] = places_of(scores);
    const Descriptor has_query = holds(CUDNN_POINTWISE_CMP_LT, query, input(kQueryCounts));
    const Descriptor has_key = holds(CUDNN_POINTWISE_CMP_LT, key, input(kKeyCounts));
    return only_where(holds(CUDNN_POINTWISE_LOGICAL_AND, has_query, has_key), scores);
  }

  Descriptor without_later_keys(const Descriptor& scores) {
    auto [query, key] = places_of(scores);
    if (is_shifted(op_)) {
      query = in_type(kInteger, CUDNN_POINTWISE_ADD, query, count_of(kKeyCounts));
      query = in_type(kInteger, CUDNN_POINTWISE_SUB, query, count_of(kQueryCounts));
    }
    return only_where(holds(CUDNN_POINTWISE_CMP_GE, query, key), scores);
  }

  // cuDNN knows a fixed window only as a float, and one that follows the lengths only as integers.
  Descriptor without_earlier_keys(const Descriptor& scores) {
    auto [query, key] = places_of(scores);
    if (op_.aligns_at_end() && op_.has(kKeyCounts)) {
      key = in_type(kInteger, CUDNN_POINTWISE_ADD, key, whole_scalar(op_.window()));
      key = in_type(kInteger, CUDNN_POINTWISE_SUB, key, input(kKeyCounts));
      key = in_type(kInteger, CUDNN_POINTWISE_ADD, key, input(kQueryCounts));
    } else {
      const Shape sizes = op_.scores_shape();
      const std::int64_t shift = op_.aligns_at_end() ? sizes[3] - sizes[2] : 0;
      key = pointwise(CUDNN_POINTWISE_ADD, {key, scalar(static_cast<float>(op_.window() - shift))});
    }
    return only_where(holds(CUDNN_POINTWISE_CMP_GT, key, query), scores);
  }

  Descriptor softmax(const Descriptor& scores) {
    Descriptor largest = reduce_rows(CUDNN_REDUCE_TENSOR_MAX, scores);
    if (op_.has(kSinks)) {
      largest = pointwise(CUDNN_POINTWISE_MAX, {largest, input(kSinks)}, for_each_row());
    }
    const Descriptor shifted = pointwise(CUDNN_POINTWISE_SUB, {scores, largest});
    const Descriptor powers = pointwise(CUDNN_POINTWISE_EXP, {shifted});
    Descriptor sum = reduce_rows(CUDNN_REDUCE_TENSOR_ADD, powers);
    if (op_.has(kSinks)) {
      Descriptor sink = pointwise(CUDNN_POINTWISE_SUB, {input(kSinks), largest}, for_each_row());
      sink = pointwise(CUDNN_POINTWISE_EXP, {sink}, for_each_row());
      sum = pointwise(CUDNN_POINTWISE_ADD, {sum, sink}, for_each_row());
    }
    // Only training reads the logarithm of a row's sum, but the pattern must have it.
    const Descriptor logarithm = pointwise(CUDNN_POINTWISE_LOG, {sum}, for_each_row());
    pointwise(CUDNN_POINTWISE_ADD, {largest, logarithm}, for_each_row());
    return pointwise(CUDNN_POINTWISE_DIV, {powers, sum}, for_each_score(type_));
  }

  Descriptor input(Attention::Part part) const {
    const Operand& operand = op_.operand(part);
    Shape shape = operand.shape;
    if (part == kSinks) shape = {1, shape[0], 1, 1};
    if (part == kKeyCounts || part == kQueryCounts) shape = {shape[0], 1, 1, 1};
    if (part == kPageTable) shape = {shape[0], 1, shape[1], 1};
    shape.insert(shape.begin(), 4 - shape.size(), 1);
    return tensor_descriptor(input_uid(op_.place_of(part)), data_type_of(operand.dtype), shape,
                             row_major_strides(shape));
  }

  // Each sequence's values in their order, or its keys as columns.
  Descriptor cached(Attention::Part part) {
    const Shape scores = op_.scores_shape();
    Shape shape{scores[0], op_.key_heads(), scores[3], op_.operand(part).shape[3]};
    Shape strides = row_major_strides(shape);
    if (part == kKeys) {
      std::swap(shape[2], shape[3]);
      std::swap(strides[2], strides[3]);
    }
    if (op_.page_size() == 0) return tensor_descriptor(input_uid(part), type_, shape, strides);
    Descriptor loaded = tensor_descriptor(next_uid_++, type_, shape, strides);
    graph_.operations.push_back(
        Descriptor(CUDNN_BACKEND_OPERATION_PAGED_CACHE_LOAD_DESCRIPTOR)
            .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_CONTAINER_DESC, input(part))
            .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_PAGE_TABLE_DESC, input(kPageTable))
            .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_SEQUENCE_DESC, input(kKeyCounts))
            .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_YDESC, loaded)
            .finalize());
    return loaded;
  }

  Descriptor whole_scalar(std::int64_t value) {
    return scalar(std::bit_cast<float>(static_cast<std::int32_t>(value)), kInteger);
  }

  Descriptor scalar(float value, cudnnDataType_t type = kFloat) {
    graph_.scalars.push_back(value);
    return tensor_descriptor(kFirstScalarUid + std::ssize(graph_.scalars) - 1, type, Shape(4, 1),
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

  // `of_keys` names the size of the product that a sequence's length limits.
  Descriptor matmul(const Descriptor& left, const Descriptor& right, Descriptor result,
                    Descriptor::Attribute of_keys) {
    Descriptor operation = matmul_operation(left, right, result);
    if (op_.has(kKeyCounts)) {
      operation.set(CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC, input(kQueryCounts))
          .set(of_keys, input(kKeyCounts));
    }
    graph_.operations.push_back(operation.finalize());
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
  expect(attention.has(kValues), "cannot take its values from its keys");
  expect(attention.page_size() == 0 || std::has_single_bit<std::uint64_t>(attention.page_size()),
         "takes only pages whose size is a power of two");
  expect(!attention.has(kMask) || attention.operand(kMask).shape.back() == scores[3],
         "needs a mask with a value for each key");
  expect(scores[3] > 1, "needs more than one key");
  // It plans larger ones, and then fails to launch them.
  expect(std::max(scores[0], scores[1]) <= kLargestGridSide,
         "takes a batch and heads of at most 65,535");
  // As cuDNN's own frontend has them. The notes of 9.18.1 still warn of a causal lone query.
  expect(version != 91000 && version != 91001, "is faulty in cuDNN 9.10.0 and 9.10.1");
  expect(!hides_later_keys(attention) || !has_one_query, "is faulty for a single causal query");
  expect(!attention.has(kSinks) || (version >= 91300 && !has_one_query),
         "has sinks only for several queries, from cuDNN 9.13 on");
  expect(!attention.has(kMask) || !is_shifted(attention) || !hides_later_keys(attention),
         "takes no further mask beside a causal one that is aligned at the end");
  expect(attention.softcap() == 0 || !attention.has(kKeyCounts),
         "takes no lengths or pages beside a softcap");
  expect(!hides_earlier_keys(attention) || (version >= 91002 && version != 91400),
         "has faulty windows before cuDNN 9.10.2, and in 9.14.0");
  // As PyTorch has it, after its report 193893.
  expect(!has_one_query || compute_capability / 10 != 10 || version < 91900 || version > 92500,
         "gives wrong values for a single query on sm_10x, from cuDNN 9.19 to 9.25.0");
}

Graph attention_graph(const Attention& attention) { return AttentionGraph(attention).build(); }

}  // namespace layer_bench::cuda
