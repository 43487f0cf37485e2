#include "layers/device_loader.h"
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

TEST(RealGpu, VerifiesEveryLayerOfTheShippedNetworks) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const Finished run =
      Scratch().run("layer_bench --device cuda --dtype fp32,fp16 --benchmark_format=json");
  EXPECT_EQ(run.status, 0) << run.err;
  for (const Value& row : list_at(parse_json(run.out), "benchmarks")) {
    EXPECT_EQ(at(row, "layer.verified"), true) << at(row, "name");
  }
}

TEST(NoGpu, TheModuleLoadsAndBlamesTheDriver) {
  if (has_gpu()) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(contains(input_error([] { open_device("cuda", 0); }), "NVIDIA driver"));
}

}  // namespace
}  // namespace layer_bench::testing
