#include "layers/cuda/cudnn_graphs.h"
#include "layers/cuda/kernels/decoder.h"
#include "layers/cuda/own_kernels.h"
#include "layers/cuda/packed_products.h"
#include "layers/ops/op_table.h"

namespace layer_bench::cuda {
namespace {

constexpr auto kNeedsNewerCudnn = "narrow weights and grouped products need cuDNN 9.18";

#if CUDNN_VERSION >= 91800

cudnnDataType_t type_of_weights(const Packing& packing) {
  if (packing.is_integer()) return packing.has_4_bits() ? CUDNN_DATA_INT4 : CUDNN_DATA_INT8;
  return packing.has_4_bits() ? CUDNN_DATA_FP4_E2M1 : CUDNN_DATA_FP8_E4M3;
}

// The op's data times its weights, which are one matrix or those of several experts.
class ProductGraph {
 public:
  ProductGraph(const Op& op, std::int64_t matrices, const Target& target)
      : op_(op),
        target_(target),
        matrices_(matrices),
        depth_(op.input().shape.back()),
        channels_(op.output().shape.back()),
        rows_(op.input().elements() / depth_),
        graph_{.name = op.name(),
               .inputs = plain_candidate(op, {}).inputs,
               .output = plain_layout(op.output()),
               .forbids_tensor_cores = op.dtype() == DType::kFp32} {
    if (cudnnGetVersion() < 91800) throw Unsupported(kNeedsNewerCudnn);
    if (op.dtype() == DType::kFp64 || is_8_bit(op.dtype())) {
      throw Unsupported("cuDNN has no such product in " + name_of(op.dtype()));
    }
  }

  Graph of_one_matrix(bool has_bias) && {
    const Descriptor sums =
        has_bias ? rows_of(kFirstVirtualUid + 1, DType::kFp32, channels_) : output();
    graph_.operations.push_back(matmul_operation(data(), weights(), sums).finalize());
    if (has_bias) {
      const Descriptor bias =
          tensor_descriptor(input_uid(PackedDense::kBias), data_type_of(op_.output().dtype),
                            {1, 1, channels_}, {channels_, channels_, 1});
      graph_.operations.push_back(
          pointwise_operation(pointwise_function(CUDNN_POINTWISE_ADD), {sums, bias}, output()));
    }
    return std::move(graph_);
  }

  // Without the biases.
  Graph of_experts(std::size_t bias_input) && {
    const Descriptor first_rows = tensor_descriptor(input_uid(op_.inputs().size() - 1),
                                                    CUDNN_DATA_INT32, {matrices_, 1, 1}, {1, 1, 1});
    graph_.operations.push_back(
        Descriptor(CUDNN_BACKEND_OPERATION_MOE_GROUPED_MATMUL_DESCRIPTOR)
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_MODE, CUDNN_MOE_GROUPED_MATMUL_MODE_NONE)
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_MATH_PREC, CUDNN_DATA_FLOAT)
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_TOKEN_DESC, data())
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_WEIGHT_DESC, weights())
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_FIRST_TOKEN_OFFSET_DESC, first_rows)
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_OUTPUT_DESC, output())
            .set(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_TOP_K, std::int32_t{1})
            .finalize());
    if (bias_input != 0) graph_.unread_input = bias_input;
    return std::move(graph_);
  }

 private:
  Descriptor rows_of(std::int64_t uid, DType dtype, std::int64_t width) const {
    const Shape shape{1, rows_, width};
    return tensor_descriptor(uid, data_type_of(dtype), shape, row_major_strides(shape));
  }
  Descriptor data() const { return rows_of(input_uid(0), op_.dtype(), depth_); }
  Descriptor output() const { return rows_of(kOutputUid, op_.output().dtype, channels_); }

  // Each of its columns is dense, and a matrix has room for `stored_columns` of them.
  Descriptor columns_of(std::int64_t uid, cudnnDataType_t type, std::int64_t height,
                        std::int64_t stored_columns) const {
    return tensor_descriptor(uid, type, {matrices_, height, channels_},
                             {height * stored_columns, 1, height});
  }

  Descriptor weights() {
    const cudnnDataType_t wide = data_type_of(op_.dtype());
    const Packing* packing = op_.packing();
    if (packing == nullptr) return columns_of(input_uid(1), wide, depth_, channels_);
    if (op_.dtype() == DType::kFp32) {
      throw Unsupported("cuDNN widens narrow weights only for tensor cores, as under --dtype bf16");
    }
    if (depth_ % packing->depth_of_a_group != 0) {
      throw Unsupported("cuDNN takes narrow weights only in whole groups");
    }
    Descriptor widened = columns_of(kFirstVirtualUid, wide, depth_, channels_);
    graph_.operations.push_back(
        Descriptor(CUDNN_BACKEND_OPERATION_BLOCK_SCALE_DEQUANTIZE_DESCRIPTOR)
            .set(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_XDESC,
                 columns_of(input_uid(PackedDense::kWeights), type_of_weights(*packing), depth_,
                            channels_))
            .set(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_SCALE_DESC, scales(*packing))
            .set(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_YDESC, widened)
            .set(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_MATH_PREC, CUDNN_DATA_FLOAT)
            .set(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_BLOCK_SIZE,
                 std::vector{static_cast<std::int32_t>(packing->depth_of_a_group), 1})
            .finalize());
    return widened;
  }

  // As in NVIDIA's sample, each channel has scales of its own, side by side.
  Descriptor scales(const Packing& packing) {
    const DType dtype = op_.inputs()[PackedDense::kScales].dtype;
    const std::int64_t groups = packing.depth_groups();
    const std::int64_t columns = packing.channel_groups() * packing.channels_of_a_group;
    graph_.inputs[PackedDense::kScales] =
        OwnKernels(target_.stream, false)
            .layout_after("by_channel",
                          {op_on("expand", {{matrices_ * groups, packing.channel_groups(), 1}},
                                 dtype, {{"shape", Shape{1, 1, packing.channels_of_a_group}}}),
                           op_on("transpose", {{matrices_, groups, columns}}, dtype,
                                 {{"axes", Shape{0, 2, 1}}})});
    return columns_of(input_uid(PackedDense::kScales),
                      packing.is_mx() ? CUDNN_DATA_FP8_E8M0 : data_type_of(dtype), groups, columns);
  }

  const Op& op_;
  const Target& target_;
  std::int64_t matrices_;
  std::int64_t depth_;
  std::int64_t channels_;
  std::int64_t rows_;
  Graph graph_;
};

Graph widening_graph(const PackedDense& op, const Target& target) {
  return ProductGraph(op, 1, target).of_one_matrix(op.has_bias());
}

Graph grouped_graph(const GroupedDense& op, const Target& target) {
  return ProductGraph(op, op.used_experts(), target).of_experts(op.bias_input());
}

#else

Graph widening_graph(const Op& /*op*/, const Target& /*target*/) {
  throw Unsupported(kNeedsNewerCudnn);
}
Graph grouped_graph(const Op& /*op*/, const Target& /*target*/) {
  throw Unsupported(kNeedsNewerCudnn);
}

#endif

}  // namespace

std::vector<Candidate> widening_product_candidates(const PackedDense& op, const Target& target,
                                                   std::size_t wanted) {
  return cudnn_candidates(widening_graph(op, target), target, wanted);
}

std::vector<Candidate> grouped_product_candidates(const GroupedDense& op, const Target& target,
                                                  std::size_t wanted) {
  std::vector<Candidate> candidates = cudnn_candidates(grouped_graph(op, target), target, wanted);
  if (op.bias_input() == 0) return candidates;
  const ExpertBias job{op.output().dtype, op.starts().back(), op.output().shape.back(),
                       op.used_experts()};
  for (Candidate& candidate : candidates) {
    candidate.kernels.emplace_back("layer_bench:expert_bias");
    candidate.bind = [job, biases = op.bias_input(), stream = target.stream,
                      bind_product = candidate.bind](const Binding& all) -> Kernel {
      return [=, multiply = bind_product(all)] {
        multiply();
        launch_expert_bias(job, all.inputs[biases], all.inputs.back(), all.outputs[0], stream);
      };
    };
  }
  return candidates;
}

}  // namespace layer_bench::cuda
