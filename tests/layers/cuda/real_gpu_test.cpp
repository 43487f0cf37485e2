#include "layers/device_loader.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

bool has_gpu() { return Scratch().run("nvidia-smi --list-gpus").out.starts_with("GPU 0"); }

TEST(RealGpu, GetsEverySampleLayerRight) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const auto gpu = open_device("cuda", 0);
  for (const DType dtype : {DType::kFp32, DType::kTf32, DType::kFp16, DType::kBf16, DType::kFp64,
                            DType::kInt8, DType::kFp8}) {
    for (const std::string& fields : sample_layers()) {
      for (const LayoutChoice layout : {LayoutChoice::kNchw, LayoutChoice::kNhwc}) {
        const std::string fault = try_op(*gpu, *op_from(fields, dtype), layout);
        EXPECT_TRUE(fault.empty() || contains(fault, "needs a GPU of") ||
                    (is_8_bit(dtype) && fault.starts_with("refused")))
            << fields << " " << name_of(dtype) << " " << name_of(layout) << ": " << fault;
      }
    }
  }
}

// The test above lets cuDNN refuse 8-bit shapes, but it must not refuse these.
TEST(RealGpu, RunsThe8BitTypesThatItHas) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const auto gpu = open_device("cuda", 0);
  for (const auto& [dtype, oldest] : {std::pair(DType::kInt8, 75), std::pair(DType::kFp8, 89)}) {
    if (gpu->description().gpu.compute_capability < oldest) continue;
    for (const char* fields :
         {"op: conv, input: [8, 64, 56, 56], channels: 64, kernel: 3, bias: true",
          "op: dense, input: [4, 512], channels: 256"}) {
      EXPECT_EQ(try_op(*gpu, *op_from(fields, dtype), LayoutChoice::kAuto), "") << fields;
    }
  }
}

TEST(RealGpu, VerifiesEveryLayerOfTheShippedNetworks) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const Finished run =
      Scratch().run("layer_bench --device cuda --dtype fp32,fp16 --benchmark_format=json");
  EXPECT_EQ(run.status, 0) << run.err;
  for (const Value& row : list_at(parse_json(run.out), "benchmarks")) {
    EXPECT_EQ(at(row, "layer.verified"), true) << at(row, "name");
  }
}

TEST(RealGpu, RunsTheSampleNetworkWholeFusedOrNot) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const Finished run = Scratch().run(
      "layer_bench profile --device cuda --dtype fp32,fp16 --fuse=false,true --benchmark_dry_run " +
      shell_command({sample_network_file()}));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_FALSE(contains(run.out, "skipped"));
}

TEST(NoGpu, TheModuleLoadsAndBlamesTheDriver) {
  if (has_gpu()) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(contains(input_error([] { open_device("cuda", 0); }), "NVIDIA driver"));
}

}  // namespace
}  // namespace layer_bench::testing
