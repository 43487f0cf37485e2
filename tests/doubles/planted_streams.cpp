// A user's kernel that copies the start of its input, on the stream that PLANTED names: `ours`,
// `other`, `forked` or `joined`.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <string>

#include "layers/user_kernel.h"

namespace {

struct SideStream {
  SideStream() {
    cudaStreamCreate(&stream);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  }

  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
};

LbStatus launch(LbCall* call) {
  static const SideStream kSide;
  const char* variable = std::getenv("PLANTED");
  const std::string planted = variable == nullptr ? "ours" : variable;
  auto* const ours = static_cast<cudaStream_t>(call->stream);
  const auto make_wait = [](cudaStream_t later, cudaStream_t earlier) {
    cudaEventRecord(kSide.event, earlier);
    cudaStreamWaitEvent(later, kSide.event, 0);
  };
  if (planted == "forked" || planted == "joined") make_wait(kSide.stream, ours);
  cudaMemcpyAsync(call->outputs[0].data, call->inputs[0].data,
                  sizeof(float) * call->outputs[0].shape[0], cudaMemcpyDeviceToDevice,
                  planted == "ours" ? ours : kSide.stream);
  if (planted == "joined") make_wait(ours, kSide.stream);
  return LB_OK;
}

}  // namespace

const char* layer_bench_open_kernel(LbUserKernel* kernel) {
  *kernel = {.version = LB_KERNEL_VERSION,
             .accept = [](LbCall* /*call*/) { return LB_OK; },
             .launch = launch};
  return nullptr;
}
