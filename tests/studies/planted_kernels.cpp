// A user's kernel for `exp` in fp32, with the fault that PLANTED names.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "layers/user_kernel.h"

namespace {

using namespace std::chrono_literals;

struct Memory {
  int launches = 0;
  std::vector<float> input;
  std::vector<float> output;
  std::jthread background;
};

std::string planted() {
  const char* fault = std::getenv("PLANTED");
  return fault == nullptr ? "" : fault;
}

std::span<float> elements_of(const DLTensor& tensor) {
  return {static_cast<float*>(tensor.data),
          static_cast<std::size_t>(tensor.shape[0] * tensor.strides[0])};
}

void compute(std::span<const float> in, std::span<float> out) {
  std::ranges::transform(in, out.begin(), [](float x) { return std::exp(x); });
}

LbStatus accept_layer(LbCall* call) {
  call->workspace_bytes = 1000;
  if (planted() == "channels_last") call->channels_last = 1;
  return std::string(call->op) == "exp" && std::string(call->dtype) == "fp32" ? LB_OK : LB_DECLINED;
}

LbStatus set_up(LbCall* call) {
  call->message = "no licence";
  if (planted() == "failed_set_up") return LB_FAILED;
  std::fill_n(static_cast<char*>(call->workspace), call->workspace_bytes, 1);
  call->state = new Memory;
  return LB_OK;
}

// False if the fault is none of these.
bool remembers(const std::string& fault, Memory& memory, std::span<float> in,
               std::span<float> out) {
  if (fault != "remembered" && fault != "cached") return false;
  if (memory.output.empty() || (fault == "cached" && !std::ranges::equal(in, memory.input))) {
    std::this_thread::sleep_for(50ms);
    memory.input.assign(in.begin(), in.end());
    memory.output.resize(in.size());
    compute(in, memory.output);
  }
  std::ranges::copy(memory.output, out.begin());
  return true;
}

LbStatus launch(LbCall* call) {
  static const std::string fault = planted();
  Memory& memory = *static_cast<Memory*>(call->state);
  const std::span<float> in = elements_of(call->inputs[0]);
  const std::span<float> out = elements_of(call->outputs[0]);
  if (fault == "crash") std::abort();
  if (remembers(fault, memory, in, out) || (fault == "tired" && ++memory.launches > 4)) {
    return LB_OK;
  }
  if (fault == "background") {
    memory.background = std::jthread([=] {
      std::this_thread::sleep_for(100ms);
      compute(in, out);
    });
    return LB_OK;
  }
  compute(in.first(in.size() - (fault == "unwritten" ? 1 : 0)), out);
  if (fault == "slow") std::this_thread::sleep_for(2ms);
  if (fault == "wrong") out[0] += 1;
  if (fault == "in_place") in[in.size() / 2] = 0;
  if (fault == "half") {
    for (float& y : out) y = std::bit_cast<float>(std::bit_cast<std::uint32_t>(y) & ~0x1fffU);
  }
  return LB_OK;
}

void tear_down(LbCall* call) { delete static_cast<Memory*>(call->state); }

}  // namespace

const char* layer_bench_open_kernel(LbUserKernel* kernel) {
  *kernel = {planted() == "newer" ? 2U : 1U, nullptr, accept_layer, set_up, launch, tear_down};
  return nullptr;
}
