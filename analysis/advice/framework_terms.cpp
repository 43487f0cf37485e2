#include "analysis/advice/framework_terms.h"

#include <algorithm>
#include <array>

namespace layer_bench {
namespace {

struct Terms {
  std::string_view kind;
  std::string_view value;
  const char* in_pytorch;
  const char* in_onnx_runtime;
};

constexpr auto kCompile = "torch.compile(model) fuses them";
constexpr auto kExtended = "the optimisation level ORT_ENABLE_EXTENDED or above fuses them";
constexpr auto kChannelsLast =
    "give the model and its inputs .to(memory_format=torch.channels_last)";
constexpr auto kOwnLayouts =
    "the optimisation level ORT_ENABLE_ALL changes layouts on a CPU, and the CUDA provider's "
    "prefer_nhwc on a GPU";
constexpr auto kBenchmark = "torch.backends.cudnn.benchmark = True tries cuDNN's engines";
constexpr auto kSearch =
    "the CUDA provider's cudnn_conv_algo_search=EXHAUSTIVE tries cuDNN's engines";

constexpr auto kTerms = std::to_array<Terms>({
    {"fuse", "", kCompile, kExtended},
    {"unfused", "", kCompile, kExtended},
    {"layout", "nhwc", kChannelsLast, kOwnLayouts},
    {"layout", "nchw", "give the model and its inputs .to(memory_format=torch.contiguous_format)",
     "an optimisation level below ORT_ENABLE_ALL keeps it"},
    {"layout", "auto", "torch.compile(model) chooses layouts", kOwnLayouts},
    {"conversions", "", kChannelsLast, kOwnLayouts},
    {"precision", "fp32", "call model.float()", "export the model in fp32"},
    {"precision", "tf32",
     "call torch.set_float32_matmul_precision(\"high\"), and leave torch.backends.cudnn.allow_tf32 "
     "on",
     "set the CUDA provider's use_tf32"},
    {"precision", "fp16", "run it under torch.autocast(device, dtype=torch.float16)",
     "convert the model with onnxruntime.transformers.float16.convert_float_to_float16"},
    {"precision", "bf16", "run it under torch.autocast(device, dtype=torch.bfloat16)",
     "export the model in bf16, for a provider that has such kernels"},
    {"engine", "", kBenchmark, kSearch},
    {"executed_flops", "", kBenchmark, kSearch},
    {"gemm", "", "torch.compile(model, mode=\"max-autotune\") tries such forms",
     "the layer must be exported as a MatMul"},
    {"latency", "", "torch.compile(model, mode=\"reduce-overhead\") does both",
     "the CUDA provider's enable_cuda_graph launches a graph"},
});

}  // namespace

std::string in_terms_of(std::optional<Framework> framework, const std::string& kind,
                        const std::string& value) {
  const auto* terms = std::ranges::find_if(
      kTerms, [&](const Terms& each) { return each.kind == kind && each.value == value; });
  if (!framework || terms == kTerms.end()) return "";
  return framework == Framework::kPyTorch
             ? std::string(" In PyTorch, ") + terms->in_pytorch + "."
             : std::string(" In ONNX Runtime, ") + terms->in_onnx_runtime + ".";
}

}  // namespace layer_bench
