// cudnnSoftmaxForward, as cuDNN's manual defines it. The real library keeps the descriptors.
#include <algorithm>
#include <array>
#include <cmath>

#include "tests/doubles/gpu/cudnn_recorder.h"
#include "tests/doubles/gpu/stream.h"

namespace layer_bench::gpu_double {
namespace {

struct Image {
  explicit Image(cudnnTensorDescriptor_t tensor) {
    auto& [n, c, h, w] = sizes;
    auto& [of_n, of_c, of_h, of_w] = strides;
    cudnnGetTensor4dDescriptor(tensor, &type, &n, &c, &h, &w, &of_n, &of_c, &of_h, &of_w);
  }
  bool operator==(const Image&) const = default;

  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  std::array<int, 4> sizes{};
  std::array<int, 4> strides{};
};

// Along the middle dimension of outer × length × inner.
void softmax(std::vector<double>& values, std::size_t length, std::size_t inner) {
  for (std::size_t line = 0; line < values.size() / length; ++line) {
    double* first = &values[(line / inner * length * inner) + (line % inner)];
    double largest = *first;
    for (std::size_t i = 0; i < length; ++i) largest = std::max(largest, first[i * inner]);
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) {
      first[i * inner] = std::exp(first[i * inner] - largest);
      sum += first[i * inner];
    }
    for (std::size_t i = 0; i < length; ++i) first[i * inner] /= sum;
  }
}

}  // namespace

extern "C" cudnnStatus_t cudnnSoftmaxForward(cudnnHandle_t handle,
                                             cudnnSoftmaxAlgorithm_t algorithm,
                                             cudnnSoftmaxMode_t mode, const void* alpha,
                                             cudnnTensorDescriptor_t x_tensor, const void* x,
                                             const void* beta, cudnnTensorDescriptor_t y_tensor,
                                             void* y) {
  require(handle->stream != nullptr, "cuDNN runs on another stream than the one that is timed");
  const Image image(x_tensor);
  if (image != Image(y_tensor)) return CUDNN_STATUS_BAD_PARAM;
  if (has_fault("cudnn_fails")) return CUDNN_STATUS_EXECUTION_FAILED;
  const DType dtype = dtype_of(image.type);
  const auto scale = [&](const void* value) {
    return dtype == DType::kFp64 ? *static_cast<const double*>(value)
                                 : *static_cast<const float*>(value);
  };
  const auto [n, c, h, w] = image.sizes;
  require(algorithm != CUDNN_SOFTMAX_FAST && scale(alpha) == 1 && scale(beta) == 0 &&
              image.strides == std::array{c * h * w, h * w, w, 1},
          "the double knows no other softmax");
  const std::size_t of_image = image.strides[0];
  const std::size_t inner = mode == CUDNN_SOFTMAX_MODE_CHANNEL ? image.strides[1] : 1;
  launch("_ZN5cudnn7softmaxEv", 4, 128, [=, elements = of_image * n] {
    const auto bytes = static_cast<std::int64_t>(elements) * bytes_per_element(dtype);
    if (!can_touch(x, bytes) || !can_touch(y, bytes)) return;
    std::vector<double> values(elements);
    decode(dtype, static_cast<const std::byte*>(x), values);
    softmax(values, of_image / inner, inner);
    if (algorithm == CUDNN_SOFTMAX_LOG) {
      for (double& value : values) value = std::log(value);
    }
    encode(dtype, values, static_cast<std::byte*>(y));
  });
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace layer_bench::gpu_double
