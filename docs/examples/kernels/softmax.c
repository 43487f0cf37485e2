// A softmax over the last axis, in fp32 on a CPU.
#include <math.h>
#include <string.h>

#include "layers/user_kernel.h"

static enum LbStatus accept_layer(struct LbCall* call) {
  const DLTensor* x = &call->inputs[0];
  const int is_ours = strcmp(call->op, "softmax") == 0 && strcmp(call->dtype, "fp32") == 0 &&
                      x->device.device_type == kDLCPU &&
                      call->attributes[0].numbers[0] == x->ndim - 1;  // its one attribute is `axis`
  call->channels_last = 0;
  return is_ours ? LB_OK : LB_DECLINED;
}

static enum LbStatus launch(struct LbCall* call) {
  const DLTensor* x = &call->inputs[0];
  const int64_t length = x->shape[x->ndim - 1];
  for (int64_t start = 0; start < x->shape[0] * x->strides[0]; start += length) {
    const float* in = (const float*)x->data + start;
    float* out = (float*)call->outputs[0].data + start;
    float largest = in[0];
    for (int64_t i = 1; i < length; ++i) largest = fmaxf(largest, in[i]);
    float sum = 0;
    for (int64_t i = 0; i < length; ++i) sum += out[i] = expf(in[i] - largest);
    for (int64_t i = 0; i < length; ++i) out[i] /= sum;
  }
  return LB_OK;
}

const char* layer_bench_open_kernel(struct LbUserKernel* kernel) {
  *kernel = (struct LbUserKernel){LB_KERNEL_VERSION, .accept = accept_layer, .launch = launch};
  return NULL;
}
