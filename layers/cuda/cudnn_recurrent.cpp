#include "layers/cuda/cudnn_recurrent.h"

#include <algorithm>
#include <array>
#include <limits>

#include "layers/cuda/cudnn_graphs.h"
#include "layers/cuda/owned.h"

namespace layer_bench::cuda {
namespace {

using OwnedTensor = Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;
using OwnedSequence = Owned<cudnnRNNDataDescriptor_t, cudnnDestroyRNNDataDescriptor>;

template <class OwnedHandle>
OwnedHandle created_by(auto create) {
  return own<OwnedHandle>(
      [&](auto* handle) { check(create(handle), "creating an RNN descriptor"); });
}

// The default would let tensor cores round fp32 to TF32.
cudnnMathType_t math_type_of(DType dtype) {
  if (dtype == DType::kFp32) return CUDNN_FMA_MATH;
  return bytes_per_element(dtype) == 2 ? CUDNN_TENSOR_OP_MATH : CUDNN_DEFAULT_MATH;
}

OwnedSequence sequence_descriptor(const Recurrent& op, const TensorSpec& tensor) {
  auto descriptor = created_by<OwnedSequence>(cudnnCreateRNNDataDescriptor);
  const std::vector lengths(op.batch(), static_cast<int>(op.steps()));
  const auto layout = op.is_batch_first() ? CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED
                                          : CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  check(cudnnSetRNNDataDescriptor(descriptor.get(), data_type_of(op.dtype()), layout, lengths[0],
                                  static_cast<int>(op.batch()),
                                  static_cast<int>(tensor.shape.back()), lengths.data(), nullptr),
        "cudnnSetRNNDataDescriptor");
  return descriptor;
}

struct RnnDescriptors {
  explicit RnnDescriptors(const Recurrent& op)
      : input(sequence_descriptor(op, op.input())), output(sequence_descriptor(op, op.output())) {
    const auto channels = static_cast<int>(op.channels());
    const auto batch = static_cast<int>(op.batch());
    check(cudnnSetRNNDescriptor_v8(
              layer.get(), CUDNN_RNN_ALGO_STANDARD, op.is_lstm() ? CUDNN_LSTM : CUDNN_GRU,
              op.has_bias() ? CUDNN_RNN_DOUBLE_BIAS : CUDNN_RNN_NO_BIAS,
              op.directions() == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT,
              data_type_of(op.dtype()), data_type_of(accumulator_of(op.dtype())),
              math_type_of(op.dtype()), static_cast<int>(op.input().shape.back()), channels,
              channels, 1, no_dropout.get(),
              op.is_batch_first() ? CUDNN_RNN_PADDED_IO_ENABLED : CUDNN_RNN_PADDED_IO_DISABLED),
          "cudnnSetRNNDescriptor_v8");
    const std::array sizes{static_cast<int>(op.directions()), batch, channels};
    const std::array strides{batch * channels, channels, 1};
    check(cudnnSetTensorNdDescriptor(state.get(), data_type_of(op.dtype()), 3, sizes.data(),
                                     strides.data()),
          "cudnnSetTensorNdDescriptor");
  }

  using Dropout = Owned<cudnnDropoutDescriptor_t, cudnnDestroyDropoutDescriptor>;
  using Layer = Owned<cudnnRNNDescriptor_t, cudnnDestroyRNNDescriptor>;

  Dropout no_dropout = created_by<Dropout>(cudnnCreateDropoutDescriptor);
  Layer layer = created_by<Layer>(cudnnCreateRNNDescriptor);
  OwnedTensor state = created_by<OwnedTensor>(cudnnCreateTensorDescriptor);
  OwnedSequence input;
  OwnedSequence output;
};

// cuDNN does not promise where each matrix and bias lies among the weights, so it is asked.
void expect_our_order(const Recurrent& op, cudnnHandle_t handle, cudnnRNNDescriptor_t layer,
                      const void* weights) {
  const auto matrix_shape = created_by<OwnedTensor>(cudnnCreateTensorDescriptor);
  const auto bias_shape = created_by<OwnedTensor>(cudnnCreateTensorDescriptor);
  const auto lies_at = [&](const void* found, std::int64_t offset) {
    return found ==
           static_cast<const std::byte*>(weights) + (offset * bytes_per_element(op.dtype()));
  };
  for (int direction = 0; direction < op.directions(); ++direction) {
    for (int part = 0; part < 2 * op.gates(); ++part) {
      void* matrix = nullptr;
      void* bias = nullptr;
      check(cudnnGetRNNWeightParams(handle, layer, direction, op.weights().bytes(), weights, part,
                                    matrix_shape.get(), &matrix, bias_shape.get(), &bias),
            "cudnnGetRNNWeightParams");
      const auto source = part < op.gates() ? Recurrent::Source::kInput : Recurrent::Source::kState;
      const std::int64_t row = part % op.gates() * op.channels();
      if (!lies_at(matrix, op.matrix_at(direction, source) + (row * op.depth(source))) ||
          (op.has_bias() && !lies_at(bias, op.bias_at(direction, source) + row))) {
        throw Unsupported("this cuDNN keeps a recurrent layer's weights in another order");
      }
    }
  }
}

}  // namespace

Candidate cudnn_recurrent(const Recurrent& op, const Target& target) {
  if (!op.is_linear_before_reset()) {
    throw Unsupported("cuDNN's GRU has the reset gate only after the state's product");
  }
  if (std::max(op.input().elements(), op.output().elements()) > std::numeric_limits<int>::max()) {
    throw Unsupported("cuDNN's recurrent layers take under 2^31 elements");
  }
  const auto all = std::make_shared<const RnnDescriptors>(op);
  std::size_t workspace = 0;
  if (target.cudnn != nullptr) {
    std::size_t only_for_training = 0;
    check(cudnnGetRNNTempSpaceSizes(target.cudnn, all->layer.get(), CUDNN_FWD_MODE_INFERENCE,
                                    all->input.get(), &workspace, &only_for_training),
          "cudnnGetRNNTempSpaceSizes");
  }
  Candidate candidate = plain_candidate(op, {"cudnn:rnn"});
  candidate.workspace_bytes = static_cast<std::int64_t>(workspace);
  candidate.bind = [op, all, workspace, handle = target.cudnn](Binding binding) -> Kernel {
    const void* weights = binding.inputs.back();
    expect_our_order(op, handle, all->layer.get(), weights);
    // A state that is null starts at 0, or is not saved.
    binding.inputs.back() = nullptr;
    binding.inputs.resize(3, nullptr);
    binding.outputs.resize(3, nullptr);
    return [=, bytes = op.weights().bytes()] {
      const auto& [inputs, outputs, space] = binding;
      check(cudnnRNNForward(handle, all->layer.get(), CUDNN_FWD_MODE_INFERENCE, nullptr,
                            all->input.get(), inputs[0], all->output.get(), outputs[0],
                            all->state.get(), inputs[1], outputs[1], all->state.get(), inputs[2],
                            outputs[2], bytes, weights, workspace, space, 0, nullptr),
            "cudnnRNNForward");
    };
  };
  return candidate;
}

}  // namespace layer_bench::cuda
