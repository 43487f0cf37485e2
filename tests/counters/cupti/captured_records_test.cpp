#include "counters/cupti/activity_records.h"
#include "counters/cupti/metric_recipe.h"
#include "counters/cupti/record_types.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

// Records from a real H100, read by the real CUPTI.
namespace layer_bench::cupti {
namespace {

using testing::fixture;
using testing::read_file;
using testing::split;

std::vector<std::uint8_t> bytes_of(const std::string& name) {
  const std::string contents = read_file(fixture(name));
  return {contents.begin(), contents.end()};
}

TEST(CapturedRecords, TheTraceGivesTheKernelAndItsTime) {
  std::vector<std::uint8_t> buffer = bytes_of("h100/conv.activity");
  const std::string name = split(read_file(fixture("h100/conv.names"))).at(0);
  auto& record = *reinterpret_cast<KernelRecord*>(buffer.data());
  record.name = name.c_str();
  Activity activity;
  read_records(buffer, activity);
  ASSERT_EQ(activity.operations.size(), 1U);
  const KernelLaunch expected{name, {15, 8, 1}, {384, 1, 1}, 168, 231424};
  EXPECT_EQ(activity.operations[0].kernel, expected);
  EXPECT_DOUBLE_EQ(activity.operations[0].seconds(), 18.112e-6);
  EXPECT_EQ(activity.lost_records, 0);

  record.start = record.end = 0;
  read_records(buffer, activity);
  EXPECT_EQ(activity.lost_records, 1);
}

TEST(CapturedRecords, TheCountersGiveTheLayersBytesAndFlops) {
  const Chip chip{split(read_file(fixture("h100/conv.metrics"))).at(0)};
  const Recipe recipe = recipe_for(MetricCatalogue(chip), DType::kFp16, {});
  const MetricValues kernel =
      MetricConfig(chip, recipe.metric_names()).evaluate(bytes_of("h100/conv.counters"), 0);
  std::map<std::string, double> counters;
  for (const Formula& formula : recipe.formulas) {
    counters[formula.counter.name] = formula.for_layer({kernel});
  }
  EXPECT_EQ(counters.at("dram_read_bytes"), 6'785'024) << "its operands have 6,717,696";
  EXPECT_EQ(counters.at("executed_tensor_flops"), 7'549'747'200) << "the textbook's 7,398,752,256";
  EXPECT_EQ(counters.at("executed_flops"), 7'558'077'440);
  EXPECT_NEAR(counters.at("achieved_occupancy"), 14.9486, 1e-4);
}

}  // namespace
}  // namespace layer_bench::cupti
