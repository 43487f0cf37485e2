#include <limits>
#include <memory>
#include <numeric>

#include "layers/cuda/cudnn_graphs.h"
#include "layers/cuda/owned.h"
#include "support/errors.h"

namespace layer_bench::cuda {
namespace {

Descriptor image_tensor(std::int64_t uid, DType dtype, const Shape& shape,
                        bool channels_last = true) {
  return tensor_descriptor(uid, data_type_of(dtype), shape, image_strides(shape, channels_last));
}

Descriptor by_value_scalar() { return image_tensor(kFirstScalarUid, DType::kFp32, {1, 1, 1, 1}); }

// `shape` is the data's, as N, C, H and W. The scale and the shift have a value for each of C.
Graph norm_graph(const Op& norm, cudnnBackendNormMode_t mode, const Shape& shape, double epsilon,
                 bool channels_last) {
  if (norm.dtype() == DType::kFp64) throw Unsupported("cuDNN's norms have no fp64");
  const auto data = [&](std::int64_t uid) {
    return image_tensor(uid, norm.dtype(), shape, channels_last);
  };
  const auto per_channel = [&](std::size_t input) {
    return image_tensor(input_uid(input), DType::kFp32, {1, shape[1], 1, 1}, channels_last);
  };
  Descriptor operation(CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_NORM_FWD_MODE, mode)
      .set(CUDNN_ATTR_OPERATION_NORM_FWD_PHASE, CUDNN_NORM_FWD_INFERENCE)
      .set(CUDNN_ATTR_OPERATION_NORM_FWD_XDESC, data(input_uid(0)))
      .set(CUDNN_ATTR_OPERATION_NORM_FWD_SCALE_DESC, per_channel(1))
      .set(CUDNN_ATTR_OPERATION_NORM_FWD_EPSILON_DESC, by_value_scalar())
      .set(CUDNN_ATTR_OPERATION_NORM_FWD_YDESC, data(kOutputUid));
  if (norm.inputs().size() > 2) {
    operation.set(CUDNN_ATTR_OPERATION_NORM_FWD_BIAS_DESC, per_channel(2));
  }
  Graph graph{.name = norm.name(),
              .operations = {operation.finalize()},
              .output = plain_layout(norm.output()),
              .scalars = {static_cast<float>(epsilon)}};
  for (const Operand& input : norm.inputs()) graph.inputs.push_back(plain_layout(input));
  return graph;
}

// Of the input and of the output, as matrices in N and C. cuDNN reduces either dimension, or both.
std::pair<Shape, Shape> matrices_of(const Reduction& job) {
  constexpr std::int64_t kWidestRow = 256;
  const std::int64_t outputs = job.kept.elements();
  const std::int64_t count = job.reduced.elements();
  if (count > 1 && job.kept.rank == 1 && job.reduced.rank == 1) {
    if (outputs == 1) {
      const std::int64_t width = std::gcd(count, kWidestRow);
      return {{count / width, width, 1, 1}, {1, 1, 1, 1}};
    }
    if (job.reduced.strides[0] == 1) return {{outputs, count, 1, 1}, {outputs, 1, 1, 1}};
    return {{count, outputs, 1, 1}, {1, outputs, 1, 1}};
  }
  throw Unsupported("cuDNN reduces only the first or the last dimensions in memory");
}

cudnnReduceTensorOp_t operator_of(ReduceFunction function) {
  if (function == ReduceFunction::kMax) return CUDNN_REDUCE_TENSOR_MAX;
  return function == ReduceFunction::kMin ? CUDNN_REDUCE_TENSOR_MIN : CUDNN_REDUCE_TENSOR_ADD;
}

}  // namespace

Graph row_norm_graph(const RowNorm& norm) {
  // cuDNN tells the dimensions of a row by the scale's, and one of size 1 would not show.
  if (norm.length() == 1) throw Unsupported("cuDNN's norms need rows of more than one element");
  return norm_graph(norm, norm.subtracts_mean() ? CUDNN_LAYER_NORM : CUDNN_RMS_NORM,
                    {norm.rows(), norm.length(), 1, 1}, norm.epsilon(), true);
}

// cuDNN has a name for the group norm, but neither an engine nor a way to give the groups.
Graph group_norm_graph(const GroupNorm& norm, bool channels_last) {
  const Shape& shape = norm.input().shape;
  if (norm.groups() != shape[1]) {
    throw Unsupported("cuDNN has no norm for groups of several channels");
  }
  Graph graph = norm_graph(norm, CUDNN_INSTANCE_NORM,
                           {shape[0], shape[1], product(std::span(shape).subspan(2)), 1},
                           norm.epsilon(), channels_last);
  graph.inputs[0] = graph.output = image_layout(norm.input(), channels_last);
  return graph;
}

Graph reduction_graph(const Reduction& job) {
  if (bytes_per_element(job.dtype) != 4 || is_integer(job.dtype)) {
    throw Unsupported("cuDNN's reductions write only fp32");
  }
  if (job.function > ReduceFunction::kMin) {
    throw Unsupported("cuDNN has no engine for " + name_of(job.function));
  }
  const auto [input_shape, output_shape] = matrices_of(job);
  Graph graph{.name = name_of(job.function)};
  Descriptor terms = image_tensor(input_uid(0), job.dtype, input_shape);
  // Its engines have no mean, so each term is divided first.
  if (job.function == ReduceFunction::kMean) {
    const Descriptor divided = image_tensor(kFirstVirtualUid, job.dtype, input_shape);
    graph.scalars = {1 / static_cast<float>(job.reduced.elements())};
    graph.operations.push_back(pointwise_operation(pointwise_function(CUDNN_POINTWISE_MUL),
                                                   {terms, by_value_scalar()}, divided));
    terms = divided;
  }
  graph.operations.push_back(reduction_operation(
      operator_of(job.function), terms, image_tensor(kOutputUid, job.dtype, output_shape)));
  return graph;
}

// The graph API has a softmax only inside attention, so this is the library's older call.
Candidate cudnn_softmax(const AxisNorm& job, const Target& target) {
  if (job.outer * job.length * job.inner > std::numeric_limits<int>::max()) {
    throw Unsupported("cuDNN's softmax takes under 2^31 elements");
  }
  const auto bind = [job, handle = target.cudnn](const Binding& binding) -> Kernel {
    const std::shared_ptr tensor =
        own<Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>>([](auto* created) {
          check(cudnnCreateTensorDescriptor(created), "cudnnCreateTensorDescriptor");
        });
    check(cudnnSetTensor4dDescriptor(tensor.get(), CUDNN_TENSOR_NCHW, data_type_of(job.dtype),
                                     static_cast<int>(job.outer), static_cast<int>(job.length),
                                     static_cast<int>(job.inner), 1),
          "cudnnSetTensor4dDescriptor");
    const auto mode = job.inner == 1 ? CUDNN_SOFTMAX_MODE_INSTANCE : CUDNN_SOFTMAX_MODE_CHANNEL;
    const auto algorithm = job.is_logarithm ? CUDNN_SOFTMAX_LOG : CUDNN_SOFTMAX_ACCURATE;
    const auto run = [=]<class Scale>(const Scale one) {
      const Scale zero = 0;
      check(cudnnSoftmaxForward(handle, algorithm, mode, &one, tensor.get(), binding.inputs[0],
                                &zero, tensor.get(), binding.outputs[0]),
            "cudnnSoftmaxForward");
    };
    return [run, is_double = job.dtype == DType::kFp64] { is_double ? run(1.0) : run(1.0F); };
  };
  return {.kernels = {job.is_logarithm ? "cudnn:log_softmax" : "cudnn:softmax"}, .bind = bind};
}

}  // namespace layer_bench::cuda
