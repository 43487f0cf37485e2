#include "benchmarks/runner/google_benchmark.h"
#include "benchmarks/runner/local_executor.h"
#include "benchmarks/runner/run_messages.h"
#include "benchmarks/runner/runner.h"
#include "counters/derive.h"
#include "counters/standard_plugins.h"
#include "results/io/csv_writer.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

// From cases to rows, on a device whose kernels and clock the test controls.
class Measuring : public ::testing::Test {
 protected:
  std::vector<Row> run(int repetitions = 1, bool shares = true) {
    const Peaks peaks{.flops_per_second = {{DType::kFp32, 1e9}}, .bytes_per_second = bandwidth};
    const PluginSet plugins = standard_plugins(device, peaks);
    Sampler sampler(device, cases, plugins);
    LocalExecutor maker(
        cases,
        {.rule = {.warm_up_seconds = 0},
         .has_given_length = true,
         .shares = shares,
         .is_dry_run = true,
         .ask =
             [&](const Request& request) { return sampler.answer(requests.emplace_back(request)); },
         .facts_for = [&](const Case&) { return RunFacts{.probed_peaks = &peaks}; }});
    Manifest manifest{.groups = units_of(cases, shares)};
    for (const Case& each : cases) manifest.cases.push_back({each.name});
    for (const auto& [name, unit] : with_derived_metrics(plugins.metrics())) {
      manifest.units.emplace_back(name, unit);
    }
    struct : RowSink {
      void store(const Row& row) override { rows.push_back(row); }
      std::vector<Row> rows;
    } sink;
    messages =
        Runner(manifest, {&maker}, {.flags = {.repetitions = repetitions, .time_unit = "us"}})
            .run(sink);
    return sink.rows;
  }

  FakeDevice device;
  double bandwidth = 1e9;
  std::vector<Case> cases = cases_from(
      "layers: [{name: a, op: relu, input: [1, 100]}, {name: b, op: bias}, {name: c, op: relu}]");
  std::vector<Request> requests;
  RunMessages messages;
};

TEST_F(Measuring, ARowHasTheDevicesTimeTheHostsAndTheTrueCount) {
  const Row row = run().at(0);
  EXPECT_EQ(row.name, "relu/net/a/fp32/auto/b1/manual_time");
  EXPECT_DOUBLE_EQ(row.real_time, 1000);
  EXPECT_DOUBLE_EQ(row.cpu_time, 2);
  EXPECT_EQ(row.iterations, 5);
  EXPECT_EQ(row.counter("flops"), 100);
  EXPECT_EQ(at(fields_of(row.layer), "verified"), true);
  EXPECT_EQ(device.evicted_bytes, 1200);  // the bias layer's three operands
  EXPECT_EQ(messages.messages(), Strings());
  EXPECT_FALSE(messages.is_failure());
}

TEST_F(Measuring, EveryFieldOfARowIsDeclaredUpFront) {
  const Strings& declared = fixed_layer_columns();
  for (const std::string& field : field_names(fields_of(run().at(2).layer))) {
    EXPECT_EQ(std::ranges::count(declared, field), 1) << field;
  }
}

TEST_F(Measuring, IdenticalLayersAreMeasuredOnceUnlessAskedNotTo) {
  std::vector<Row> rows = run();
  EXPECT_EQ(requests.size(), 2U);
  EXPECT_TRUE(at(fields_of(rows.at(0).layer), "shared_with").is_unknown());
  EXPECT_EQ(at(fields_of(rows.at(2).layer), "shared_with"), "relu/net/a/fp32/auto/b1");
  rows = run(1, false);
  EXPECT_EQ(requests.size(), 2U + 3);
  EXPECT_TRUE(at(fields_of(rows.at(2).layer), "shared_with").is_unknown());
}

TEST_F(Measuring, EachRepetitionIsMeasuredAfreshButSetUpOnce) {
  const std::vector<Row> rows = run(3);
  ASSERT_EQ(rows.size(), 3U * (3 + 4));
  EXPECT_EQ(requests.size(), 2U * 3);
  EXPECT_EQ(requests[1].rule.launches, rows[0].iterations);
  EXPECT_EQ(device.plans, 2);
  EXPECT_EQ(rows[3].aggregate_name, "mean");
  EXPECT_DOUBLE_EQ(rows[3].real_time, 1000);
  EXPECT_DOUBLE_EQ(rows[3].cpu_time, 2);
  EXPECT_EQ(rows[3].counter("flops"), 100);
  EXPECT_TRUE(rows[6].is_ratio());
}

TEST_F(Measuring, AWrongOutputIsAnErrorRowWithNoFiguresAndTheRestGoOn) {
  device.fault = [&](std::vector<double>& output) { output[0] += device.plans == 2 ? 1 : 0; };
  const std::vector<Row> rows = run(2);
  const Row& wrong = rows.at(6);
  EXPECT_EQ(wrong.outcome(), Outcome::kFailed);
  EXPECT_TRUE(contains(wrong.message(), "wrong output at [0,0]"));
  EXPECT_EQ(at(fields_of(wrong.layer), "verified"), false);
  EXPECT_TRUE(wrong.counters.empty());
  EXPECT_EQ(rows.back().outcome(), Outcome::kMeasured);
  EXPECT_TRUE(messages.is_failure());
}

TEST_F(Measuring, ARunOfNothingButSkipsFailsAndSaysWhyOnce) {
  device.refusal = "no such engine";
  EXPECT_EQ(run().at(1).outcome(), Outcome::kSkipped);
  EXPECT_EQ(messages.messages(),
            (Strings{"skipped: no such engine (relu/net/a/fp32/auto/b1 and 2 more)",
                     "error: nothing could be measured"}));
  EXPECT_TRUE(messages.is_failure());
}

TEST(RunMessages, SpellsOutOnlyTheFirstOfManyReasonsToSkipButEveryError) {
  RunMessages messages;
  for (std::size_t i = 0; i < 60; ++i) {
    const std::string why = std::to_string(99 - (i / 4));
    messages.add(i, "case",
                 {.outcome = i % 2 == 0 ? Outcome::kSkipped : Outcome::kFailed, .message = why});
  }
  const Strings said = messages.messages();
  ASSERT_EQ(said.size(), 15U + 12 + 2);
  EXPECT_EQ(said[15], "skipped: 99 (case and 1 more)");
  EXPECT_EQ(said[27], "skipped: 6 more cases for 3 other reasons");
}

TEST_F(Measuring, ACaseTooLargeForMemoryIsSkippedBeforeItAllocates) {
  device.memory_bytes = 1000;
  const std::vector<Row> rows = run();
  EXPECT_EQ(rows.at(1).message(),
            "needs 1.20 kB of memory (800 B of inputs, 400 B of outputs), but 1.00 kB is free");
  EXPECT_EQ(device.peak_bytes, 800);
  EXPECT_FALSE(messages.is_failure());
}

TEST_F(Measuring, AnEngineWhoseWorkspaceDoesNotFitGivesWayToTheNext) {
  device.favourites_workspace = 5000;
  EXPECT_EQ(at(fields_of(run().at(0).layer), "workspace_bytes"), 5000);
  device.memory_bytes = 4000;
  EXPECT_EQ(at(fields_of(run().at(0).layer), "workspace_bytes"), 0);
}

TEST_F(Measuring, LaterCasesAreNotBlamedForAFaultThatBrokeTheDevice) {
  device.fault = [&](std::vector<double>& /*output*/) { device.is_broken = true; };
  const std::vector<Row> rows = run();
  EXPECT_EQ(rows.at(0).message(), "illegal address");
  EXPECT_TRUE(contains(rows.at(1).message(), "unusable since relu/net/a/fp32/auto/b1 failed"));
}

TEST_F(Measuring, ARowWarnsOfReferenceCodeAndOfPeaksThatLookTooLow) {
  device.is_reference = true;
  bandwidth = 1e5;
  const Row row = run().at(0);
  EXPECT_TRUE(contains(at(fields_of(row.layer), "warnings.0").text(), "slow reference code, fake"));
  EXPECT_TRUE(contains(at(fields_of(row.layer), "warnings.1").text(), "--probe-peaks"));
  EXPECT_EQ(messages.messages().size(), 2U);
}

TEST(Measurement, ATimeThatIsUncertainOrWasCrowdedOutIsMarked) {
  const std::vector<Case> cases = cases_from("layers: [{op: relu, input: [1]}]");
  const auto result = [&](const std::vector<double>& seconds, bool was_crowded) {
    const Answer answer{.samples = {.device_seconds = seconds, .host_seconds = seconds},
                        .was_crowded = was_crowded};
    return measurement_of(cases[0], answer, cases[0], {});
  };
  EXPECT_EQ(at(fields_of(result({10, 10, 10, 10, 11}, false).layer), "disturbed"), false);
  EXPECT_EQ(at(fields_of(result({10, 10, 10, 10, 13}, false).layer), "disturbed"), true);
  EXPECT_TRUE(contains(result({10, 10, 10, 10, 10}, true).layer.warnings.value_or(Strings()).at(0),
                       "wait for a core"));
}

TEST(Measurement, ThroughputCountsOnlyTheFlopsThatMustBeDone) {
  const auto gigaflops = [](const std::string& layer) {
    const std::vector<Case> cases = cases_from("layers: [{" + layer + "}]");
    const Answer answer{.samples = {.device_seconds = {1e-9}, .host_seconds = {0}}};
    return value_of(measurement_of(cases[0], answer, cases[0], {}).counters,
                    "arithmetic_throughput")
        .as_number()
        .value_or(0);
  };
  // Only the middle tap of nine lies inside the input.
  EXPECT_NEAR(
      gigaflops("op: conv, input: [1, 2, 7, 7], channels: 2, kernel: 3, pad: 12, dilation: 12"),
      2 * 2 * 2 * 49, 1e-6);
  const std::string attention = "op: attention, input: [[1, 1, 8, 4], [1, 1, 8, 4], [1, 1, 8, 4]]";
  EXPECT_NEAR(gigaflops(attention + ", causal: true") / gigaflops(attention), 36.0 / 64, 1e-9);
}

TEST(LayerCache, DropsTheLeastRecentlyUsedToStayUnderItsCapacity) {
  constexpr std::int64_t kCapacity =
      5'000'000;  // with their overheads, one small layer and the latest
  const std::vector<Case> cases = cases_from("layers: [{op: relu, for: {n: 1..3}, input: [$n]}]");
  FakeDevice device;
  LayerCache cache(device, kCapacity);
  for (const int index : {0, 1, 0, 2, 0}) cache.layer_for(cases[index]);
  EXPECT_EQ(device.plans, 3);
  EXPECT_EQ(device.live_bytes, 8 * (1 + 3));
}

}  // namespace
}  // namespace layer_bench::testing
