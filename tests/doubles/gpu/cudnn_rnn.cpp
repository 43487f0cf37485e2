// cudnnRNNForward for one layer, by the formulas in cuDNN's manual. The real library keeps the
// descriptors, and says where each matrix and bias lies.
#include <array>
#include <cmath>
#include <numeric>

#include "tests/doubles/gpu/cudnn_recorder.h"
#include "tests/doubles/gpu/stream.h"

namespace layer_bench::gpu_double {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t kRnnWorkspaceBytes = 4096;

struct RnnLayer {
  explicit RnnLayer(cudnnRNNDescriptor_t layer) {
    cudnnGetRNNDescriptor_v8(layer, nullptr, &cell, nullptr, &direction, nullptr, &type, nullptr,
                             &math, &features, &channels, nullptr, &layers, nullptr, &flags);
  }
  int directions() const { return direction == CUDNN_BIDIRECTIONAL ? 2 : 1; }
  int gates() const { return cell == CUDNN_LSTM ? 4 : 3; }

  cudnnRNNMode_t cell{};
  cudnnDirectionMode_t direction{};
  cudnnDataType_t type{};
  cudnnMathType_t math{};
  int features = 0;
  int channels = 0;
  int layers = 0;
  std::uint32_t flags = 0;
};

struct RnnData {
  explicit RnnData(cudnnRNNDataDescriptor_t data) {
    cudnnDataType_t type{};
    double fill = 0;
    require(cudnnGetRNNDataDescriptor(data, &type, &layout, &steps, &batch, &width, 0, nullptr,
                                      &fill) == CUDNN_STATUS_SUCCESS,
            "a sequence is not described");
  }
  std::int64_t elements() const { return std::int64_t{steps} * batch * width; }
  std::int64_t start_of(std::int64_t sequence, std::int64_t step) const {
    const bool is_batch_major = layout == CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED;
    return width * (is_batch_major ? (sequence * steps) + step : (step * batch) + sequence);
  }

  cudnnRNNDataLayout_t layout{};
  int steps = 0;
  int batch = 0;
  int width = 0;
};

// Zeros for a null pointer.
Numbers read_numbers(DType dtype, const void* data, std::int64_t count) {
  Numbers values(count);
  if (data != nullptr && can_touch(data, count * bytes_per_element(dtype))) {
    decode(dtype, static_cast<const std::byte*>(data), values);
  }
  return values;
}

void write_numbers(DType dtype, const Numbers& values, void* data) {
  if (data != nullptr && can_touch(data, std::ssize(values) * bytes_per_element(dtype))) {
    encode(dtype, values, static_cast<std::byte*>(data));
  }
}

struct LinearLayer {
  Numbers applied_to(const double* factor) const {
    Numbers sums = bias;
    const std::size_t depth = matrix.size() / bias.size();
    for (const double* row = matrix.data(); double& sum : sums) {
      sum = std::inner_product(row, row + depth, factor, sum);
      row += depth;
    }
    return sums;
  }

  Numbers matrix;
  Numbers bias;
};

// In the order of cuDNN's linear layer IDs: those of the input, and then those of the state.
std::vector<LinearLayer> linear_layers(cudnnRNNDescriptor_t descriptor, int direction,
                                       std::size_t bytes, const void* weights) {
  const RnnLayer layer(descriptor);
  const DType dtype = dtype_of(layer.type);
  cudnnContext unread;
  cudnnTensorDescriptor_t shape = nullptr;
  cudnnCreateTensorDescriptor(&shape);
  std::vector<LinearLayer> all;
  for (int id = 0; id < 2 * layer.gates(); ++id) {
    void* matrix = nullptr;
    void* bias = nullptr;
    require(cudnnGetRNNWeightParams(&unread, descriptor, direction, bytes, weights, id, shape,
                                    &matrix, shape, &bias) == CUDNN_STATUS_SUCCESS,
            "the weight space is too small");
    const std::int64_t depth = id < layer.gates() ? layer.features : layer.channels;
    all.push_back({read_numbers(dtype, matrix, depth * layer.channels),
                   read_numbers(dtype, bias, layer.channels)});
  }
  cudnnDestroyTensorDescriptor(shape);
  return all;
}

void advance(const std::vector<LinearLayer>& linear, const double* x, double* h, double* c) {
  const std::size_t gates = linear.size() / 2;
  std::vector<Numbers> sums;
  for (const LinearLayer& each : linear) {
    sums.push_back(each.applied_to(sums.size() < gates ? x : h));
  }
  for (std::size_t i = 0; i < sums[0].size(); ++i) {
    const auto gate = [&](std::size_t id) {
      return 1 / (1 + std::exp(-sums[id][i] - sums[gates + id][i]));
    };
    if (gates == 4) {
      c[i] = (gate(1) * c[i]) + (gate(0) * std::tanh(sums[2][i] + sums[6][i]));
      h[i] = gate(3) * std::tanh(c[i]);
    } else {
      h[i] = ((1 - gate(1)) * std::tanh(sums[2][i] + (gate(0) * sums[5][i]))) + (gate(1) * h[i]);
    }
  }
}

}  // namespace

extern "C" cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t /*handle*/,
                                                   cudnnRNNDescriptor_t /*layer*/,
                                                   cudnnForwardMode_t /*mode*/,
                                                   cudnnRNNDataDescriptor_t /*x*/,
                                                   std::size_t* workspace, std::size_t* reserve) {
  *workspace = kRnnWorkspaceBytes;
  *reserve = 0;
  return CUDNN_STATUS_SUCCESS;
}

extern "C" cudnnStatus_t cudnnRNNForward(
    cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor, cudnnForwardMode_t mode,
    const std::int32_t* /*lengths*/, cudnnRNNDataDescriptor_t x_data, const void* x,
    cudnnRNNDataDescriptor_t y_data, void* y, cudnnTensorDescriptor_t /*h_tensor*/, const void* hx,
    void* hy, cudnnTensorDescriptor_t /*c_tensor*/, const void* cx, void* cy,
    std::size_t weight_bytes, const void* weights, std::size_t workspace_bytes, void* workspace,
    std::size_t /*reserve_bytes*/, void* /*reserve*/) {
  require(handle->stream != nullptr, "cuDNN runs on another stream than the one that is timed");
  const RnnLayer layer(descriptor);
  const RnnData in(x_data);
  const RnnData out(y_data);
  require(mode == CUDNN_FWD_MODE_INFERENCE && layer.layers == 1, "the double knows no other RNN");
  const bool is_padded = in.layout != CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  if (in.layout != out.layout || in.width != layer.features ||
      out.width != layer.directions() * layer.channels || workspace_bytes < kRnnWorkspaceBytes ||
      (is_padded && (layer.flags & CUDNN_RNN_PADDED_IO_ENABLED) == 0)) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  launch("_ZN5cudnn3rnnEv", 4, 128, [=] {
    if (!can_touch(workspace, kRnnWorkspaceBytes)) return;
    const DType dtype = dtype_of(layer.type);
    const std::int64_t sequences = std::int64_t{layer.directions()} * in.batch;
    const Numbers input = read_numbers(dtype, x, in.elements());
    Numbers h = read_numbers(dtype, hx, sequences * layer.channels);
    Numbers c = read_numbers(dtype, cx, sequences * layer.channels);
    Numbers output(out.elements());
    for (std::int64_t i = 0; i < sequences; ++i) {
      const auto [direction, sequence] = std::div(i, std::int64_t{in.batch});
      const auto linear =
          linear_layers(descriptor, static_cast<int>(direction), weight_bytes, weights);
      for (int done = 0; done < in.steps; ++done) {
        const int step = direction == 0 ? done : in.steps - 1 - done;
        double* own = &h[i * layer.channels];
        advance(linear, &input[in.start_of(sequence, step)], own, &c[i * layer.channels]);
        std::copy_n(own, layer.channels,
                    &output[out.start_of(sequence, step) + (direction * layer.channels)]);
      }
    }
    write_numbers(dtype, output, y);
    write_numbers(dtype, h, hy);
    write_numbers(dtype, c, cy);
  });
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace layer_bench::gpu_double
