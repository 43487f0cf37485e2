#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

List rows_on(int capability, const std::string& network, const std::string& options) {
  const DoubleRun run =
      time_on_double(fmt::format("--benchmark_dry_run --counters off --network {} {}",
                                 shell_command({network}), options),
                     fmt::format("GPU_DOUBLE_SM={}", capability));
  EXPECT_EQ(run.status, 0) << run.err;
  return list_at(run.file, "benchmarks");
}

class SmallModels : public ::testing::TestWithParam<const char*> {};

TEST_P(SmallModels, AreVerifiedOnHopperAndBlackwell) {
  for (const int capability : {90, 100}) {
    for (const Value& row :
         rows_on(capability, sample_model_file(std::string(GetParam()) + ".json"),
                 "--set phase=prefill,decode --set length=20 --batch 2 --set page_size=" +
                     std::to_string(capability == 90 ? 16 : 0))) {
      EXPECT_EQ(at(row, "layer.verified"), true) << row["name"] << row["skip_message"];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Usual, SmallModels, ::testing::Values("llama", "qwen3_moe", "deepseek_v3"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Slow, SmallModels,
                         ::testing::Values("gemma2", "gemma3_text", "gpt_oss", "phi3"),
                         [](const auto& test) { return test.param; });

class NarrowWeights : public ::testing::TestWithParam<int> {};

TEST_P(NarrowWeights, AreVerifiedAndSayWhatTheirActivationsAre) {
  const Strings rounded = GetParam() == 90 ? Strings{"fp8"} : Strings{"fp8", "mxfp8", "nvfp4"};
  for (const Value& row : rows_on(GetParam(), source_file("scripts/gpu_checks/sample_weights.yaml"),
                                  "--dtype bf16 --weights int8,int4,fp8,mxfp8,mxfp4,nvfp4")) {
    const Value& layer = row["layer"];
    EXPECT_EQ(layer["verified"] == true, layer["name"] != "odd") << row["name"];
    if (layer["name"] != "usual") continue;
    const bool is_rounded = std::ranges::count(rounded, layer["weights"].text()) != 0;
    EXPECT_EQ(layer["activations"], is_rounded ? layer["weights"] : "bf16") << row["name"];
    EXPECT_EQ(layer["quantizes_activations"], is_rounded) << row["name"];
  }
  for (const Value& row :
       rows_on(GetParam(), source_file("scripts/gpu_checks/sample_groups.yaml"), "--dtype bf16")) {
    EXPECT_EQ(at(row, "layer.verified"), true) << row["name"];
  }
}

INSTANTIATE_TEST_SUITE_P(Usual, NarrowWeights, ::testing::Values(100));
INSTANTIATE_TEST_SUITE_P(Slow, NarrowWeights, ::testing::Values(90));

}  // namespace
}  // namespace layer_bench::testing
