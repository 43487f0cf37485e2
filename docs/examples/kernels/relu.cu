// A ReLU in fp32 on a GPU. It takes either layout, since its input and output lie alike.
#include <cuda_runtime_api.h>

#include <cstring>

#include "layers/user_kernel.h"

namespace {

__global__ void relu(const float* in, float* out, int64_t count) {
  const int64_t step = static_cast<int64_t>(gridDim.x) * blockDim.x;
  for (int64_t i = (static_cast<int64_t>(blockIdx.x) * blockDim.x) + threadIdx.x; i < count;
       i += step) {
    out[i] = in[i] > 0 ? in[i] : 0;
  }
}

LbStatus accept_layer(LbCall* call) {
  const bool is_ours = std::strcmp(call->op, "relu") == 0 &&
                       std::strcmp(call->dtype, "fp32") == 0 &&
                       call->inputs[0].device.device_type == kDLCUDA;
  return is_ours ? LB_OK : LB_DECLINED;
}

LbStatus launch_layer(LbCall* call) {
  constexpr unsigned kThreads = 256;
  const DLTensor& x = call->inputs[0];
  int64_t count = 1;
  for (int axis = 0; axis < x.ndim; ++axis) count *= x.shape[axis];
  const auto blocks = static_cast<unsigned>(1 + (count / kThreads / 4));
  const auto* in = static_cast<const float*>(x.data);
  auto* out = static_cast<float*>(call->outputs[0].data);
  auto* stream = static_cast<cudaStream_t>(call->stream);
  relu<<<blocks, kThreads, 0, stream>>>(in, out, count);
  const cudaError_t status = cudaGetLastError();
  call->message = cudaGetErrorString(status);
  return status == cudaSuccess ? LB_OK : LB_FAILED;
}

}  // namespace

const char* layer_bench_open_kernel(LbUserKernel* kernel) {
  *kernel = {LB_KERNEL_VERSION, nullptr, accept_layer, nullptr, launch_layer, nullptr};
  return nullptr;
}
