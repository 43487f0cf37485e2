#include <fmt/format.h>

#include <set>

#include "layers/cuda/cuda_planner.h"
#include "layers/ops/conv.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

// The real cuDNN plans every distinct layer of the shipped networks for GPUs that are described.
namespace layer_bench::testing {
namespace {

struct Setting {
  std::string gpu;
  DType dtype;
  LayoutChoice layout;
};

std::vector<Setting> settings_for(const std::vector<std::string>& gpus) {
  std::vector<Setting> settings;
  for (const std::string& gpu : gpus) {
    for (const char* dtype : EnumNames<DType>::kNames) {
      for (const LayoutChoice layout : {LayoutChoice::kNchw, LayoutChoice::kNhwc}) {
        settings.push_back({gpu, parse_enum<DType>(dtype), layout});
      }
    }
  }
  return settings;
}

// Why cuDNN may have no engine for a layer; null if it must have one.
const char* exception_for(const Op& op, int compute_capability, LayoutChoice layout) {
  return nullptr;
}

class PlanMatrix : public ::testing::TestWithParam<Setting> {};

TEST_P(PlanMatrix, EachLayerHasAnEngineOrAnExplanation) {
  const auto& [gpu_name, dtype, layout] = GetParam();
  const DeviceDescription gpu = shipped_gpu(gpu_name);
  const cuda::CudaPlanner planner(cuda::described_target(gpu));
  std::set<std::string> planned;
  for (const char* name : {"mobilenet_v1_0.5", "vgg19", "ssd300_vgg16", "yolov5l6"}) {
    for (const Layer& layer : shipped_network(name, {.dtype = dtype}).layers) {
      const Op& op = *layer.op;
      const bool is_cudnns = op.name() == "conv" || op.name().ends_with("pool");
      if (!is_cudnns || !planned.insert(op.signature()).second) continue;
      const Plan plan = planner.plan({.chain = {&op}, .layout = layout});
      const std::string answer = plan.candidates.empty() ? plan.refusal : plan.candidates[0].engine();
      if (!answer.starts_with("cudnn:")) {
        EXPECT_NE(exception_for(op, gpu.gpu.compute_capability, layout), nullptr)
            << "MISS " << op.signature() << ": " << answer;
      }
    }
  }
  EXPECT_GT(planned.size(), 100U);
}

std::string setting_name(const ::testing::TestParamInfo<Setting>& test) {
  return fmt::format("{}_{}_{}", test.param.gpu, name_of(test.param.dtype), name_of(test.param.layout));
}

INSTANTIATE_TEST_SUITE_P(Usual, PlanMatrix, ::testing::ValuesIn(settings_for({"h100"})), setting_name);
INSTANTIATE_TEST_SUITE_P(Slow, PlanMatrix,
                         ::testing::ValuesIn(settings_for({"t4", "a100", "l4", "b200"})), setting_name);

}  // namespace
}  // namespace layer_bench::testing
