#include "counters/cupti/metric_recipe.h"

#include <cupti_profiler_host.h>

#include "counters/cupti/call.h"
#include "tests/support/checks.h"

// Against the real CUPTI host library.
namespace layer_bench::cupti {
namespace {

constexpr std::array kDTypes{DType::kFp32, DType::kTf32, DType::kFp16, DType::kBf16,
                             DType::kFp64, DType::kInt8, DType::kFp8};

std::map<std::string, double> weights_of(const Recipe& recipe, std::string_view counter) {
  for (const Formula& formula : recipe.formulas) {
    if (formula.counter.name == counter) return formula.weights;
  }
  return {};
}

struct Expectation {
  const char* chip;
  const char* passes;          // for each of kDTypes
  const char* tensor_metrics;  // how many there are, likewise
};

class EachChip : public ::testing::TestWithParam<Expectation> {};

TEST_P(EachChip, AcceptsEveryMetricInFewPasses) {
  const Chip chip{GetParam().chip};
  const MetricCatalogue catalogue(chip);
  std::string passes;
  std::string tensor_metrics;
  for (const DType dtype : kDTypes) {
    const Recipe recipe = recipe_for(catalogue, dtype, {});
    passes += std::to_string(MetricConfig(chip, recipe.metric_names()).passes());
    tensor_metrics += std::to_string(weights_of(recipe, "executed_tensor_flops").size());
    for (const char* counter : {"dram_read_bytes", "dram_write_bytes", "achieved_occupancy"}) {
      EXPECT_EQ(weights_of(recipe, counter).size(), 1U) << counter;
    }
    EXPECT_EQ(weights_of(recipe, "executed_fp32_flops").size(), chip.name == "GB100" ? 6U : 3U);
    EXPECT_EQ(weights_of(recipe, "executed_fp16_flops").size(), 3U);
    EXPECT_EQ(weights_of(recipe, "executed_fp64_flops").size(), 3U);
  }
  EXPECT_EQ(passes, GetParam().passes);
  EXPECT_EQ(tensor_metrics, GetParam().tensor_metrics);
}

INSTANTIATE_TEST_SUITE_P(Usual, EachChip,
                         ::testing::Values(Expectation{"GV100", "2222222", "0020002"},
                                           Expectation{"TU104", "2222222", "0020012"},
                                           Expectation{"GA100", "2232233", "1121112"},
                                           Expectation{"GA102", "2232233", "1121112"},
                                           Expectation{"AD102", "2232234", "1121113"},
                                           Expectation{"AD104", "2232234", "1121113"},
                                           Expectation{"GH100", "2232233", "1111112"},
                                           Expectation{"GB100", "3332234", "1121115"},
                                           Expectation{"GB202", "2232226", "1121115"}),
                         [](const auto& test) { return test.param.chip; });

TEST(SlowMetricRecipe, EveryChipThatCuptiKnowsAcceptsItsMetrics) {
  const auto listed = LB_CUPTI_CALL(cuptiProfilerHostGetSupportedChips,
                                    CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames);
  EXPECT_GE(listed.numChips, 20U);
  for (const char* name : std::span(listed.ppChipNames, listed.numChips)) {
    if (name == std::string_view("GV11B")) continue;  // listed, but CUPTI refuses it
    const MetricCatalogue catalogue({name});
    for (const DType dtype : kDTypes) {
      EXPECT_LE(MetricConfig({name}, recipe_for(catalogue, dtype, {}).metric_names()).passes(),
                dtype == DType::kFp8 ? 8 : 4)
          << name << " " << name_of(dtype);
    }
  }
}

TEST(MetricRecipe, CountsAMultiplyAddAsTwoAndAPairAsTwice) {
  const auto weights =
      weights_of(recipe_for(MetricCatalogue({"GB100"}), DType::kFp16, {}), "executed_flops");
  for (const auto& [instruction, flops] : std::map<std::string, double>{{"fadd", 1},
                                                                        {"ffma", 2},
                                                                        {"fmul2", 2},
                                                                        {"ffma2", 4},
                                                                        {"hadd", 2},
                                                                        {"hfma", 4},
                                                                        {"dfma", 2}}) {
    EXPECT_EQ(weights.at("smsp__sass_thread_inst_executed_op_" + instruction + "_pred_on.sum"),
              flops);
  }
  EXPECT_EQ(weights.at("sm__ops_path_tensor_src_fp16_dst_fp32.sum"), 1);
}

TEST(MetricCatalogue, TakesTheSuffixIntoTheUnit) {
  const MetricCatalogue chip({"GH100"});
  EXPECT_EQ(chip.unit_of("dram__bytes.sum.per_second"), "B/s");
  EXPECT_EQ(chip.unit_of("sm__warps_active.avg"), "cycle*warp");
  EXPECT_EQ(chip.unit_of("sm__warps_active.avg.per_cycle_active"), "warp");
}

TEST(MetricConfig, RefusesAMetricThatTheChipLacks) {
  EXPECT_THROW(MetricConfig({"GB202"}, {"dram__bytes_read.sum"}), Failure);
}

}  // namespace
}  // namespace layer_bench::cupti
