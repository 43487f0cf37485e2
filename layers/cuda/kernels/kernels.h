#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "layers/kernels/general_kernels.h"
#include "layers/ops/window.h"

// The project's own CUDA kernels. Each function queues one run. Pointers are aligned to 16
// bytes, and the structs hold plain arrays because they travel to the GPU as arguments.
namespace layer_bench::cuda {
// NOLINTBEGIN(modernize-avoid-c-arrays)

void launch_relu(DType dtype, std::int64_t elements, const void* input, void* output,
                 cudaStream_t stream);

// Element i belongs to channel i / channel_stride % channels.
struct ChannelMap {
  DType dtype = DType::kFp32;
  std::int64_t elements = 0;
  std::int64_t channels = 0;
  std::int64_t channel_stride = 0;
};

// `output` may be `input`.
void launch_bias(const ChannelMap& map, const void* input, const void* bias, void* output,
                 cudaStream_t stream);

// One value for each channel, in the dtype's accumulator.
struct Normalization {
  const void* scale = nullptr;
  const void* shift = nullptr;
  const void* mean = nullptr;
  const void* variance = nullptr;
  double epsilon = 0;
};

void launch_batchnorm(const ChannelMap& map, const void* input, const Normalization& values,
                      void* output, cudaStream_t stream);

// What a line's elements are divided by: the sum of their exponentials, or the root of one of the
// others. With the variance, the mean is taken off first.
enum class LineStatistic : std::uint8_t { kSoftmax, kSumOfSquares, kMeanSquare, kVariance };

// Whether a scale and a shift follow: for each place along a line, or for each of `channels` lines.
enum class AffineStep : std::uint8_t { kNone, kByColumn, kByChannel };

// Along the middle dimension of outer × length × inner.
struct LineNormalization {
  DType dtype = DType::kFp32;
  LineStatistic statistic = LineStatistic::kSoftmax;
  double epsilon = 0;
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
  std::int64_t lines_of_a_group = 1;  // neighbours that share their statistic
  AffineStep affine = AffineStep::kNone;
  std::int64_t channels = 1;
  bool is_logarithm = false;  // of a softmax
};

std::int64_t workspace_bytes_of(const LineNormalization& job);

// Takes the data, and then any scale and any shift, in the dtype's accumulator.
void launch_normalization(const LineNormalization& job, const Binding& binding,
                          cudaStream_t stream);

// See Lrn.
struct LocalResponse {
  ChannelMap map;
  std::int64_t size = 0;
  double alpha = 0;
  double beta = 0;
  double offset = 0;
};

void launch_lrn(const LocalResponse& job, const void* input, void* output, cudaStream_t stream);

// In memory a tensor is planes, then the three axes, then depth: NCHW has a depth of 1, and NHWC
// has a plane for each image.
struct Pooling {
  DType dtype = DType::kFp32;
  bool is_max = true;
  bool counts_pad = false;
  std::int64_t planes = 1;
  std::int64_t depth = 1;
  WindowAxis axes[3];
};

void launch_pooling(const Pooling& pooling, const void* input, void* output, cudaStream_t stream);

class CudaKernels final : public GeneralKernels {
 public:
  explicit CudaKernels(cudaStream_t stream) : stream_(stream) {}

  void launch(const StridedCopy& job, const Binding& binding) const override;
  void launch(const Interleave& job, const Binding& binding) const override;
  void launch(const Map& job, const Binding& binding) const override;
  void launch(const AxisNorm& job, const Binding& binding) const override;
  void launch(const Conversion& job, const Binding& binding) const override;
  void launch(const Reduction& job, const Binding& binding) const override;
  void launch(const IndexSelect& job, const Binding& binding) const override;
  void launch(const Resample& job, const Binding& binding) const override;
  void launch(const Suppression& job, const Binding& binding) const override;
  void launch(const BoxSelecting& job, const Binding& binding) const override;
  void launch(const IndexedCopy& job, const Binding& binding) const override;
  void launch(const Scattering& job, const Binding& binding) const override;
  void launch(const Ranking& job, const Binding& binding) const override;
  void launch(const Scan& job, const Binding& binding) const override;
  void launch(const Compaction& job, const Binding& binding) const override;
  void launch(const TriangleCopy& job, const Binding& binding) const override;
  void launch(const Sequence& job, const Binding& binding) const override;

  std::int64_t workspace_bytes(const AxisNorm& job) const override;
  std::int64_t workspace_bytes(const Ranking& job) const override;
  std::int64_t workspace_bytes(const BoxSelecting& job) const override;

 private:
  cudaStream_t stream_;
};

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace layer_bench::cuda
