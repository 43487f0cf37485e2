#include "layers/cuda/cublas_gemm.h"
#include "layers/cuda/kernels/decoder.h"
#include "layers/cuda/kernels/kernels.h"
#include "layers/cuda/own_kernels.h"
#include "layers/cuda/packed_products.h"
#include "layers/ops/op_table.h"

namespace layer_bench::cuda {
namespace {

using enum GemmProblem::Blocks;

// With the weights' scales as those of an 8-bit product, or in one of cuBLASLt's kinds of blocks.
GemmProblem narrow_problem_of(const PackedDense& op, std::int64_t alignment) {
  const Packing& packing = *op.packing();
  GemmProblem problem{.dtype = DType::kFp8,
                      .output_dtype = op.output().dtype,
                      .bias_dtype = op.output().dtype,
                      .rows = op.rows(),
                      .columns = packing.channels,
                      .depth = packing.depth,
                      .is_transposed = {false, true},
                      .scales = Scales::kRow,
                      .has_bias = op.has_bias(),
                      .alignment = alignment};
  const auto has_groups = [&](std::int64_t channels, std::int64_t depth) {
    return packing.channels_of_a_group == std::min(channels, packing.channels) &&
           packing.depth_of_a_group == std::min(depth, packing.depth);
  };
  if (packing.format != WeightFormat::kFp8) {
    problem.blocks = packing.is_mx() ? kMxFp8 : kNvFp4;
  } else if (packing.has_one_scale()) {
    problem.scales = Scales::kTensor;
  } else if (has_groups(128, 128)) {
    problem.blocks = kOf128;
  } else if (!has_groups(1, packing.depth)) {
    throw Unsupported(
        "cuBLASLt scales fp8 weights only by tensor, by channel or in blocks of 128x128");
  }
  return problem;
}

// cuBLASLt wants the groups of a channel side by side, in fours.
Layout layout_of_scales(const PackedDense& op, const GemmProblem& problem, const Target& target) {
  const TensorSpec& scales = op.inputs()[PackedDense::kScales];
  if (problem.blocks == kNone) return plain_layout(scales);
  const std::int64_t groups = rounded_up(scales.shape[0], Quantization::kTileGroups);
  const std::int64_t channels =
      rounded_up(scales.shape[1], problem.blocks == kOf128 ? 1 : Quantization::kTileRows);
  const Shape padding{groups - scales.shape[0], channels - scales.shape[1]};
  const OwnKernels own(target.stream, false);
  const auto pad =
      op_on("pad", {scales.shape}, scales.dtype, {{"axis", Shape{0, 1}}, {"after", padding}});
  if (problem.blocks == kOf128) {
    return own.layout_after("padded", {pad, op_on("transpose", {{groups, channels}}, scales.dtype,
                                                  {{"axes", Shape{1, 0}}})});
  }
  return own.layout_after(
      "tiled", {pad, op_on("transpose", {{groups / 4, 4, channels / 128, 4, 32}}, scales.dtype,
                           {{"axes", Shape{2, 0, 4, 3, 1}}})});
}

// The rounded activations and their scales follow the product's own workspace.
void quantize_first(const PackedDense& op, cudaStream_t stream, Candidate& gemm) {
  const Packing& packing = *op.packing();
  const Quantization job{op.dtype(), packing.format, op.rows(), packing.depth,
                         packing.depth_of_a_group};
  const bool only_converts = packing.format == WeightFormat::kFp8 && packing.has_one_scale();
  const std::int64_t data_start = aligned_bytes(gemm.workspace_bytes);
  const std::int64_t scales_start = data_start + aligned_bytes(op.input().elements());
  gemm.workspace_bytes = scales_start + job.scale_bytes();
  gemm.kernels.emplace_back("layer_bench:quantize");
  gemm.activations = packing.format;
  gemm.bind = [=, bind_product = gemm.bind](const Binding& all) -> Kernel {
    void* data = static_cast<std::byte*>(all.workspace) + data_start;
    void* scales = static_cast<std::byte*>(all.workspace) + scales_start;
    const Binding of_product{{data, all.inputs[PackedDense::kWeights], all.inputs.back(), scales,
                              all.inputs[PackedDense::kScales]},
                             all.outputs,
                             all.workspace};
    return [=, input = all.inputs[0], multiply = bind_product(of_product)] {
      if (only_converts) {
        CudaKernels(stream).launch(Conversion{job.dtype, DType::kFp8, job.rows * job.depth},
                                   {{input}, {data}});
      } else {
        launch_quantization(job, input, data, scales, stream);
      }
      multiply();
    };
  };
}

}  // namespace

std::vector<Candidate> narrow_product_candidates(const PackedDense& op, const Target& target,
                                                 std::size_t wanted, std::int64_t alignment) {
  if (op.output().dtype == DType::kFp64 ||
      (op.has_bias() && bytes_per_element(op.output().dtype) > 2)) {
    throw Unsupported(
        "cuBLASLt's narrow products write at most fp32, and add only a bias of 16 bits");
  }
  const GemmProblem problem = narrow_problem_of(op, alignment);
  std::vector<Candidate> candidates = gemm_candidates(op, problem, target, wanted);
  for (Candidate& candidate : candidates) {
    candidate.inputs[PackedDense::kScales] = layout_of_scales(op, problem, target);
    quantize_first(op, target.stream, candidate);
  }
  return candidates;
}

}  // namespace layer_bench::cuda
