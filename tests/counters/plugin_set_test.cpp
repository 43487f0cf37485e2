#include "counters/plugin_set.h"

#include <limits>

#include "counters/model/model_plugin.h"
#include "counters/plugin_adapter.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

struct ScriptedPlugin {
  static constexpr auto kName = "scripted";
  static constexpr std::array kMetrics{metrics::kDramReadBytes, LbMetric{"energy", "J"}};

  static std::span<const LbMetric> metrics() { return kMetrics; }
  void collect(const LbLayer& /*layer*/, const LbHost& host) const { script(host); }

  std::function<void(const LbHost&)> script;
};

Readings collect_with(const std::function<void(const LbHost&)>& script, const Replay& replay = {}) {
  PluginSet plugins;
  plugins.add(as_plugin(std::make_unique<ModelPlugin>()));
  plugins.add(as_plugin(std::make_unique<ScriptedPlugin>(script)));
  return plugins.collect(*op_from("op: relu, input: [10]"), replay);
}

TEST(PluginSet, ListsEachDeclaredMetricOnce) {
  PluginSet plugins;
  plugins.add(as_plugin(std::make_unique<ModelPlugin>()));
  plugins.add(as_plugin(std::make_unique<ScriptedPlugin>()));
  ASSERT_EQ(plugins.metrics().size(), 4U);
  EXPECT_EQ(plugins.metrics().back().name, "energy");
  EXPECT_EQ(plugins.metrics().back().unit, "J");
}

TEST(PluginSet, AMeasurementReplacesTheModelButANanDoesNot) {
  const auto read_bytes = [](double value) {
    return collect_with([&](const LbHost& host) {
             record_for_layer(host, metrics::kDramReadBytes, value, LB_MEASURED,
                              std::array{63.0, 65.0});
           })
        .layer.at("dram_read_bytes");
  };
  EXPECT_EQ(read_bytes(64).value, 64);
  EXPECT_EQ(read_bytes(64).source, Source::kMeasured);
  EXPECT_EQ(read_bytes(64).samples, (std::vector<double>{63, 65}));
  EXPECT_EQ(read_bytes(std::numeric_limits<double>::quiet_NaN()).value, 40);
  EXPECT_EQ(read_bytes(std::numeric_limits<double>::quiet_NaN()).source, Source::kModelled);
}

TEST(PluginSet, KeepsRecordsForSingleKernelsAndWarnings) {
  const Readings readings = collect_with([](const LbHost& host) {
    describe_kernel(host, 1, {.name = "first"});
    record_for_kernel(host, 1, {"energy"}, 3, LB_MEASURED);
    host.warn(host.context, "too hot");
  });
  EXPECT_EQ(readings.kernels.at(0).launch.name, "first");
  EXPECT_EQ(readings.kernels.at(0).counters.at("energy").value, 3);
  EXPECT_FALSE(readings.layer.contains("energy"));
  EXPECT_EQ(readings.warnings, Strings{"too hot"});
}

TEST(PluginSet, AFailedReplayFailsTheCaseOrIsAWarningAsThePluginChooses) {
  const Replay replay{.prepare = [] {}, .launch = [] { throw InputError("it broke"); }};
  std::vector<int> statuses;
  const auto goes_on = [&](const LbHost& host) {
    statuses = {host.prepare(host.context), host.launch(host.context)};
  };
  EXPECT_TRUE(contains(collect_with(goes_on, replay).warnings.at(0), "layer: it broke"));
  EXPECT_EQ(statuses, (std::vector{0, 1}));
  try {
    collect_with(run_and_wait, replay);
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "it broke");
  }
}

TEST(PluginSet, AKernelLosesItsCountersIfALaterPluginSeesAnotherInItsPlace) {
  const Readings readings = collect_with([](const LbHost& host) {
    for (const std::int32_t index : {1, 2}) {
      describe_kernel(host, index, {.name = "first"});
      record_for_kernel(host, index, {"energy"}, 3, LB_MEASURED);
      describe_kernel(host, index, {.name = index == 1 ? "first" : "other"});
    }
  });
  EXPECT_EQ(readings.kernels.at(0).counters.size(), 1U);
  EXPECT_EQ(readings.kernels.at(1).counters.size(), 0U);
}

TEST(PluginSet, RefusesARecordWithNoSourceOrOfAKernelThatNoOneDescribed) {
  for (const LbRecord record : {LbRecord{.metric = "energy", .source = static_cast<LbSource>(0)},
                                LbRecord{.source = LB_MEASURED},
                                LbRecord{.metric = "energy", .source = LB_MEASURED, .kernel = 1}}) {
    EXPECT_THROW(collect_with([&](const LbHost& host) { host.record(host.context, &record); }),
                 std::runtime_error);
  }
}

TEST(PluginSet, RefusesAnIncompletePluginAndANameThatRowsHave) {
  EXPECT_THROW(PluginSet().add({.version = 1, .name = "no collect"}), InputError);
  for (const LbMetric metric :
       {LbMetric{"real_time", "s"}, LbMetric{"memory_bound", ""}, LbMetric{"unitless"},
        metrics::kFlops, LbMetric{"dram_read_bytes", "MB"}}) {
    const LbPlugin plugin{.version = 1,
                          .name = "p",
                          .metrics = &metric,
                          .metric_count = 1,
                          .collect = [](void*, const LbLayer*, const LbHost*) { return 0; }};
    PluginSet plugins;
    plugins.add(as_plugin(std::make_unique<ModelPlugin>()));
    EXPECT_THROW(plugins.add(plugin), InputError) << metric.name;
  }
}

TEST(PluginSet, APluginCanFailTheCase) {
  PluginSet plugins;
  plugins.add(as_plugin(std::make_unique<ScriptedPlugin>(
      [](const LbHost& host) { host.warn(host.context, "another's warning"); })));
  plugins.add({.version = 1,
               .name = "strict",
               .collect = [](void*, const LbLayer* layer, const LbHost* host) {
                 host->warn(host->context, layer->name);
                 return 1;
               }});
  try {
    plugins.collect(*op_from("op: relu, input: [1]"), {.case_name = "relu/a"});
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "the plugin strict failed: relu/a");
  }
}

TEST(PluginSet, RefusesAnUndeclaredMetricAndANewerInterface) {
  EXPECT_THROW(collect_with([](const LbHost& host) {
                 record_for_layer(host, metrics::kFlops, 1, LB_MEASURED);
               }),
               std::runtime_error);
  EXPECT_THROW(PluginSet().add({.version = LB_PLUGIN_VERSION + 1}), InputError);
}

}  // namespace
}  // namespace layer_bench::testing
