#pragma once

#include <cuda_runtime_api.h>

#include "layers/kernels/decoder_kernels.h"
#include "layers/ops/weight_format.h"

// The project's own CUDA kernels for language models. Each call queues one run.
namespace layer_bench::cuda {

class CudaDecoderKernels final : public DecoderKernels {
 public:
  explicit CudaDecoderKernels(cudaStream_t stream) : stream_(stream) {}

  void launch(const Rotation& job, const Binding& binding) const override;
  void launch(const Gating& job, const Binding& binding) const override;
  void launch(const ResidualNorm& job, const Binding& binding) const override;
  void launch(const AttentionWeights& job, const Binding& binding) const override;
  void launch(const PageGather& job, const Binding& binding) const override;

 private:
  cudaStream_t stream_;
};

// Rounds a matrix of activations as QuantizedActivations says, and writes its scales where cuBLASLt
// reads them: for fp8 in fp32, with the rows innermost, and else as bytes in tiles of 128 × 4.
struct Quantization {
  static constexpr std::int64_t kTileRows = 128;
  static constexpr std::int64_t kTileGroups = 4;

  LB_PORTABLE bool is_tiled() const { return format != WeightFormat::kFp8; }
  // With the padding of whole tiles.
  std::int64_t scale_rows() const { return is_tiled() ? rounded_up(rows, kTileRows) : rows; }
  std::int64_t scale_groups() const {
    return rounded_up(divide_rounding_up(depth, depth_of_a_group), is_tiled() ? kTileGroups : 1);
  }
  std::int64_t scale_bytes() const { return scale_rows() * scale_groups() * (is_tiled() ? 1 : 4); }

  DType dtype = DType::kFp32;
  WeightFormat format = WeightFormat::kFp8;
  std::int64_t rows = 0;
  std::int64_t depth = 0;
  std::int64_t depth_of_a_group = 0;  // even, as the depth is
};

void launch_quantization(const Quantization& job, const void* input, void* output, void* scales,
                         cudaStream_t stream);

// Adds to each row the biases of its expert, in place.
struct ExpertBias {
  DType dtype = DType::kFp32;
  std::int64_t rows = 0;
  std::int64_t channels = 0;
  std::int64_t experts = 0;
};

void launch_expert_bias(const ExpertBias& job, const void* biases, const void* first_rows,
                        void* sums, cudaStream_t stream);

}  // namespace layer_bench::cuda
