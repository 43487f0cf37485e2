#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "layers/kernels/general_kernels.h"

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

// The scale and the shift have a value for each column, in the dtype's accumulator.
struct RowNormalization {
  DType dtype = DType::kFp32;
  bool subtracts_mean = true;
  std::int64_t rows = 0;
  std::int64_t length = 0;
  double epsilon = 0;
  const void* scale = nullptr;
  const void* shift = nullptr;  // may be null
};

void launch_row_norm(const RowNormalization& job, const void* input, void* output,
                     cudaStream_t stream);

struct PoolingAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t pad = 0;
};

// In memory a tensor is planes, then the three axes, then depth: NCHW has a depth of 1, and NHWC
// has a plane for each image.
struct Pooling {
  DType dtype = DType::kFp32;
  bool is_max = true;
  std::int64_t planes = 1;
  std::int64_t depth = 1;
  PoolingAxis axes[3];
};

void launch_pooling(const Pooling& pooling, const void* input, void* output, cudaStream_t stream);

class CudaKernels final : public GeneralKernels {
 public:
  explicit CudaKernels(cudaStream_t stream) : stream_(stream) {}

  void launch(const Gather& job, const Binding& binding) const override;
  void launch(const Interleave& job, const Binding& binding) const override;
  void launch(const Map& job, const Binding& binding) const override;
  void launch(const Reduction& job, const Binding& binding) const override;
  void launch(const Suppression& job, const Binding& binding) const override;

 private:
  cudaStream_t stream_;
};

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace layer_bench::cuda
