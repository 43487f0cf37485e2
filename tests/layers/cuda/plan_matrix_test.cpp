#include <fmt/format.h>

#include <set>

#include "layers/cuda/cuda_planner.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

// The real cuDNN plans every distinct layer of the shipped networks for GPUs that are described.
namespace layer_bench::testing {
namespace {

struct Setting {
  std::string gpu;
  DType dtype;
  LayoutChoice layout;
  std::size_t stride = 1;  // takes every layer, or every so many
};

// On an H100, a plan in 8 bits and NHWC compiles for two seconds.
bool is_slow(const Setting& setting) {
  return setting.gpu != "h100" ||
         (is_8_bit(setting.dtype) && setting.layout == LayoutChoice::kNhwc);
}

std::vector<Setting> settings(bool slow) {
  constexpr std::size_t kQuickStride = 20;
  std::vector<Setting> chosen;
  for (const char* gpu : {"t4", "a100", "l4", "h100", "b200"}) {
    for (const std::string& dtype : enum_names<DType>()) {
      for (const LayoutChoice layout : {LayoutChoice::kNchw, LayoutChoice::kNhwc}) {
        const Setting setting{gpu, parse_enum<DType>(dtype), layout};
        if (is_index_type(setting.dtype)) continue;
        if (is_slow(setting) == slow) {
          chosen.push_back(setting);
        } else if (!slow && setting.gpu == "h100") {
          chosen.push_back({gpu, setting.dtype, layout, kQuickStride});
        }
      }
    }
  }
  return chosen;
}

std::vector<std::shared_ptr<const Op>> distinct_cudnn_layers(DType dtype) {
  std::set<std::string> seen;
  std::vector<std::shared_ptr<const Op>> ops;
  for (const char* name : {"mobilenet_v1_0.5", "vgg19", "ssd300_vgg16", "yolov5l6"}) {
    for (const Layer& layer : shipped_network(name, {.dtype = dtype}).layers) {
      const bool is_cudnns = layer.op->name() == "conv" || layer.op->name().ends_with("pool");
      if (is_cudnns && seen.insert(layer.op->signature()).second) ops.push_back(layer.op);
    }
  }
  return ops;
}

// The exceptions: how the answer starts where it need not be an engine of cuDNN's.
std::string other_answer(const Op& op, int compute_capability, LayoutChoice layout) {
  const DType dtype = op.dtype();
  const bool is_nhwc = layout == LayoutChoice::kNhwc;
  const bool came_with_ampere = dtype == DType::kTf32 || dtype == DType::kBf16;
  if (compute_capability < (dtype == DType::kFp8 ? 89 : 0) ||
      (came_with_ampere && compute_capability < 80)) {
    return name_of(dtype) + " needs a GPU of";
  }
  if (op.name() != "conv") {
    // In NHWC its pooling lacks fp64, and is wrong in bf16. In NCHW it lacks fp8.
    const bool is_ours =
        is_nhwc ? dtype == DType::kFp64 || dtype == DType::kBf16 : dtype == DType::kFp8;
    return is_ours ? "layer_bench:" : "cudnn:";
  }
  // Its 8-bit convolutions want NHWC and no groups, and on Turing channels in sixteens.
  const Shape& weights = op.inputs()[1].shape;
  const bool is_grouped = weights[1] != op.input().shape[1];
  const bool is_odd_for_turing =
      compute_capability == 75 && (weights[0] % 16 != 0 || weights[1] % 16 != 0);
  return is_8_bit(dtype) && (!is_nhwc || is_grouped || is_odd_for_turing) ? "cuDNN has no engine"
                                                                          : "cudnn:";
}

class PlanMatrix : public ::testing::TestWithParam<Setting> {};

TEST_P(PlanMatrix, EachLayerHasAnEngineOrIsAKnownException) {
  const Setting& setting = GetParam();
  const DeviceDescription gpu = shipped_gpu(setting.gpu);
  const cuda::CudaPlanner planner(cuda::described_target(gpu));
  const auto ops = distinct_cudnn_layers(setting.dtype);
  ASSERT_EQ(ops.size(), 117U);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < ops.size(); i += setting.stride) {
    const Plan plan = planner.plan({.op = ops[i].get(), .layout = setting.layout});
    const std::string answer = plan.candidates.empty() ? plan.refusal : plan.candidates[0].engine();
    EXPECT_TRUE(
        answer.starts_with("cudnn:") ||
        answer.starts_with(other_answer(*ops[i], gpu.gpu.compute_capability, setting.layout)))
        << ops[i]->signature() << ": " << answer;
  }
}

std::string setting_name(const ::testing::TestParamInfo<Setting>& test) {
  return fmt::format("{}_{}_{}", test.param.gpu, name_of(test.param.dtype),
                     name_of(test.param.layout));
}

INSTANTIATE_TEST_SUITE_P(Usual, PlanMatrix, ::testing::ValuesIn(settings(false)), setting_name);
INSTANTIATE_TEST_SUITE_P(Slow, PlanMatrix, ::testing::ValuesIn(settings(true)), setting_name);

}  // namespace
}  // namespace layer_bench::testing
