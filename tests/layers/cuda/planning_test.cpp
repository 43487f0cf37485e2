#include "layers/cuda/cuda_planner.h"
#include "layers/cuda/cudnn_graphs.h"
#include "layers/fusion.h"
#include "layers/gpu_file.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// The real cuDNN plans these, for an H100 that is only described.
Plan plan_for_h100(const Op& op, LayoutChoice layout = LayoutChoice::kAuto,
                   std::size_t wanted = 1) {
  const cuda::CudaPlanner planner(cuda::described_target(shipped_gpu("h100")));
  return planner.plan({.op = &op, .layout = layout, .max_candidates = wanted});
}

std::string library_of(const Op& op, LayoutChoice layout = LayoutChoice::kAuto) {
  const Plan plan = plan_for_h100(op, layout);
  if (plan.candidates.empty()) return plan.refusal;
  return split(plan.candidates.front().kernels.front(), ':').front();
}

class H100 : public ::testing::TestWithParam<DType> {};

TEST_P(H100, HasAKernelForEverySampleLayerInBothLayouts) {
  for (const std::string& fields : sample_layers()) {
    for (const LayoutChoice layout : {LayoutChoice::kNchw, LayoutChoice::kNhwc}) {
      const auto op = op_from(fields, GetParam());
      const Plan plan = plan_for_h100(*op, layout);
      EXPECT_EQ(plan.refusal, "") << fields << " " << name_of(layout);
      for (const Candidate& candidate : plan.candidates) {
        EXPECT_EQ(candidate.inputs.size(), op->inputs().size()) << fields;
        EXPECT_EQ(candidate.outputs.at(0).bytes, op->output().bytes()) << fields;
      }
    }
  }
}

TEST(Fusion, GivesEachOfResNetsChainsOneKernelOnAnH100) {
  for (const DType dtype : {DType::kFp32, DType::kFp16}) {
    const Network network = fused(shipped_network("resnet50", {.dtype = dtype}));
    for (const std::size_t layer : {0, 2, 3, 5}) {
      const Candidate candidate = plan_for_h100(*network.layers.at(layer).op).candidates.at(0);
      EXPECT_EQ(candidate.kernels.size(), 1) << candidate.engine();
      EXPECT_TRUE(contains(candidate.engine(), "bias_relu:"));
    }
  }
}

TEST(Attention, IsFusedInHalfPrecisionAndElseMadeOfProducts) {
  for (const char* rest :
       {"[1, 8, 512, 128]], causal: true", "[1, 8, 512, 128], [1, 1, 1, 512]]"}) {
    const std::string fields =
        std::string("op: attention, input: [[1, 32, 512, 128], [1, 8, 512, 128], ") + rest;
    const auto engine_in = [&](DType dtype) {
      return plan_for_h100(*op_from(fields, dtype), LayoutChoice::kAuto).candidates.at(0).engine();
    };
    EXPECT_TRUE(engine_in(DType::kFp16).starts_with("cudnn:attention:"));
    EXPECT_TRUE(engine_in(DType::kBf16).starts_with("cudnn:attention:"));
    EXPECT_TRUE(engine_in(DType::kFp32).starts_with("cublasLt+"));
  }
}

std::string dtype_name(const ::testing::TestParamInfo<DType>& test) { return name_of(test.param); }

INSTANTIATE_TEST_SUITE_P(Usual, H100, ::testing::Values(DType::kFp16), dtype_name);
INSTANTIATE_TEST_SUITE_P(Slow, H100,
                         ::testing::Values(DType::kFp32, DType::kTf32, DType::kBf16, DType::kFp64),
                         dtype_name);

TEST(Planning, DescribesAnH100ToCudnnAsCudnnItselfDoes) {
  const Value captured = parse_json(read_file(fixture("h100/cudnn_device.json")));
  for (const DeviceDescription& h100 :
       {shipped_gpu("h100"), read_gpu(yaml::parse_file(fixture("h100/device.yaml")))}) {
    const Value described = parse_json(cuda::described_target(h100).cudnn_description);
    EXPECT_EQ(at(described, "memoryBusWidth"), 5120);  // which cuDNN 9.28 needs
    for (const auto& [key, value] : *captured.as<Record>()) {
      if (key == "deviceName" || key == "pciDeviceId" || key == "driverVer") continue;
      if (key == "totalGlobalMem") {
        EXPECT_NEAR(number_at(described, key), number_at(captured, key), 1 << 20);
      } else {
        EXPECT_EQ(at(described, key), value) << key;
      }
    }
  }
}

TEST(Planning, An8BitDenseLayerIsCublasLtsAndThenCudnns) {
  for (const DType dtype : {DType::kInt8, DType::kFp8}) {
    const auto dense = op_from("op: dense, input: [4, 512], channels: 256", dtype);
    const Plan plan = plan_for_h100(*dense, LayoutChoice::kAuto, 2);
    EXPECT_EQ(plan.candidates.at(0).engine(), "cublasLt");
    EXPECT_TRUE(plan.candidates.at(1).engine().starts_with("cudnn:conv_scale:"));
  }
}

std::string refusal_of(const std::function<void()>& expect_support) {
  try {
    expect_support();
    return "";
  } catch (const Unsupported& reason) {
    return reason.what();
  }
}

TEST(Planning, ScalesByRowNeedHopperAndCuda12Point9) {
  const auto dense = op_from(
      "op: dense, input: [4, 64], channels: 32, scales: row, output_dtype: bf16", DType::kFp8);
  const auto problem = cuda::GemmProblem::of(dynamic_cast<const Dense&>(*dense));
  const auto refusal = [&](int capability, std::size_t version) {
    return refusal_of([&] { cuda::expect_cublas_support(problem, capability, version); });
  };
  EXPECT_EQ(refusal(90, 120900), "");
  EXPECT_TRUE(contains(refusal(90, 120805), "CUDA 12.9"));
  for (const int other : {89, 100, 120}) EXPECT_TRUE(contains(refusal(other, 130100), "sm_90"));
}

std::string fusing_refusal(const std::string& queries, int capability, std::size_t version) {
  const auto op = op_from("op: attention, input: [" + queries + ", [1, 1, 16, 8], [1, 1, 16, 8]]",
                          DType::kBf16);
  return refusal_of(
      [&] { cuda::expect_fusable(dynamic_cast<const Attention&>(*op), capability, version); });
}

TEST(Attention, OfOneQueryIsNotFusedWhereCudnnGetsItWrong) {
  for (const int capability : {90, 100, 103, 120}) {
    for (const std::size_t version : {91801, 91900, 92500, 92501}) {
      const bool is_wrong = capability / 10 == 10 && (version == 91900 || version == 92500);
      EXPECT_EQ(!fusing_refusal("[1, 4, 1, 8]", capability, version).empty(), is_wrong)
          << capability << " " << version;
      EXPECT_EQ(fusing_refusal("[1, 4, 2, 8]", capability, version), "");
    }
  }
}

TEST(Attention, WithMoreImagesOrHeadsThanAGridHoldsIsNotFused) {
  EXPECT_EQ(fusing_refusal("[1, 65535, 2, 8]", 90, 91900), "");
  EXPECT_TRUE(contains(fusing_refusal("[1, 65536, 2, 8]", 90, 91900), "65,535"));
  const auto large = op_from(
      "op: attention, input: [[65536, 1, 2, 8], [65536, 1, 2, 8], [65536, 1, 2, 8]]", DType::kFp16);
  EXPECT_TRUE(contains(plan_for_h100(*large).candidates.at(0).fallback, "65,535"));
}

constexpr auto kConv = "op: conv, input: [8, 256, 56, 56], channels: 256, kernel: 3, pad: 1";

TEST(Planning, AutoIsNchwForFp32AndNhwcForTensorCores) {
  EXPECT_EQ(plan_for_h100(*op_from(kConv)).candidates.at(0).outputs[0].name, "nchw");
  EXPECT_EQ(plan_for_h100(*op_from(kConv, DType::kFp16)).candidates.at(0).outputs[0].name, "nhwc");
}

TEST(Planning, Fp32NeverGetsTheEngineThatTf32Does) {
  const Strings tf32 =
      plan_for_h100(*op_from(kConv, DType::kTf32), LayoutChoice::kNhwc).candidates.at(0).kernels;
  const Plan fp32 = plan_for_h100(*op_from(kConv), LayoutChoice::kNhwc, 100);
  EXPECT_GT(fp32.candidates.size(), 1U);
  EXPECT_EQ(std::ranges::count(fp32.candidates, tf32, &Candidate::kernels), 0);
}

TEST(Planning, ABiasIsFusedUnlessThatCostsTheConvItsEngine) {
  const auto kernels = [](const std::string& more) {
    const auto conv =
        op_from("op: conv, input: [32, 128, 28, 28], channels: 128, kernel: 3, bias: true" + more,
                DType::kFp16);
    return plan_for_h100(*conv).candidates.at(0).kernels;
  };
  EXPECT_EQ(kernels("").size(), 1U);
  EXPECT_EQ(kernels(", groups: 128").back(), "layer_bench:bias");
}

TEST(Planning, HugeLayersPlanWithoutAllocating) {
  for (const char* fields :
       {"op: conv, input: [64, 128, 513, 513], channels: 128, kernel: 3, stride: 2",
        "op: conv, input: [1, 16, 124, 1282, 722], channels: 16, kernel: [1, 3, 3]"}) {
    EXPECT_EQ(library_of(*op_from(fields, DType::kBf16)), "cudnn") << fields;
  }
}

TEST(Planning, AnOlderGpuRefusesTypesThatItLacks) {
  const auto relu = op_from("op: relu, input: [8]", DType::kBf16);
  EXPECT_EQ(cuda::CudaPlanner({.compute_capability = 75}).plan({.op = relu.get()}).refusal,
            "bf16 needs a GPU of sm_80 or later, and this one is sm_75");
}

}  // namespace
}  // namespace layer_bench::testing
