#include "results/totals.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <regex>

#include "analysis/merge.h"
#include "analysis/regressions/compare_runs.h"
#include "results/io/baseline.h"
#include "results/io/run_file.h"
#include "results/report/report_reader.h"
#include "results/report/tables.h"
#include "tests/support/checks.h"
#include "tests/support/dice.h"
#include "tests/support/scripted_runs.h"

namespace layer_bench::testing {
namespace {

constexpr auto kEveryKindOfLayer = R"(
params: {depth: 2, width: 8}
layers:
  - {name: conv, op: conv, input: [$batch, 4, 12, 12], channels: $width, kernel: 3, calls: 3}
  - {name: norm, op: batchnorm, calls: 3}
  - {name: act, op: relu, calls: 3}
  - {name: more, op: relu, for: {i: 1..$depth}, input: [$batch, $i, 50]}
  - {name: flat, op: reshape, from: act, shape: [$batch, -1]}
  - {name: head, op: dense, channels: 10}
  - {name: odds, op: softmax}
  - {name: own/type, op: dense, input: [4, 16], channels: 4, dtype: fp64}
  - {name: rnn, op: unsupported, type: LSTM, input: [1, 8]})";

// Each key's default first.
std::vector<SweptValues> every_axis() {
  return {{"dtype", {"fp32", "fp16"}},
          {"batch", {1, 4}},
          {"layout", {"auto", "nhwc"}},
          {"cache", {"cold", "warm"}},
          {"threads", {1, 2}},
          {"algo", {"heuristic", "best"}},
          {"pass", {"forward", "backward_data"}},
          {"weights", {"native", "int8"}},
          {"fuse", {false, true}},
          {"depth", {2, 1, 3}}};
}

ScriptedRun random_run(Dice& dice) {
  ScriptedRun run(kEveryKindOfLayer);
  for (SweptValues axis : every_axis()) {
    if (dice.between(0, 1) == 0) std::ranges::reverse(axis.second);
    if (dice.between(0, 3) == 0 && run.selection.sweep.axes.size() < 3) {
      run.selection.sweep.axes.push_back(axis);
    }
  }
  if (dice.between(0, 2) == 0) {
    run.selection.sweep.points = {{"usual", {{"width", 8}}}, {"wide", {{"width", 16}}}};
  }
  run.repetitions = dice.between(0, 2) == 0 ? 3 : 1;
  run.filter = Strings{"", "", "conv|dense", "-more"}[dice.between(0, 3)];
  return run;
}

using Sums = std::map<std::string, double>;  // by variant

// From the networks themselves.
Sums expected_sums(const ScriptedRun& run) {
  Sums sums;
  for (const LoadedVariant& loaded : run.select().variants) {
    const auto variant = std::make_shared<const LoadedVariant>(loaded);
    for (const Layer& layer : variant->network->layers) {
      const Case each(variant, layer);
      if (!Filter(run.filter).selects(each.name)) continue;
      sums[variant->name()] +=
          static_cast<double>(layer.calls) * ScriptedRun::seconds_of(each).value_or(0);
    }
  }
  return sums;
}

void expect_sums(const Sums& found, const Sums& expected, const char* where) {
  ASSERT_EQ(found.size(), expected.size()) << where;
  for (const auto& [variant, seconds] : expected) {
    EXPECT_NEAR(found.at(variant) / seconds, 1, 1e-3) << where << ": " << variant;
  }
}

Sums reported_sums(const layer_bench::Run& run) {
  Sums sums;
  const Report report = report_of({run});
  for (const Section& section : report.sections) sums[section.name] = section.total.seconds;
  return sums;
}

Sums compared_sums(const Summary& before, const Summary& after) {
  Sums sums;
  for (const NetworkChange& each : compare_runs(before, after, {}).networks) {
    EXPECT_NEAR(each.sum.new_seconds / each.sum.old_seconds, 1, 1e-3) << each.variant;
    sums[each.variant] = each.sum.old_seconds;
  }
  return sums;
}

void expect_shards_to_add_up(ScriptedRun run, std::int64_t count, const Sums& expected) {
  std::vector<layer_bench::Run> shards;
  Sums of_shards;
  for (std::int64_t i = 0; i < count; ++i) {
    run.shard = fmt::format("{}/{}", i, count);
    shards.push_back(parse_run(run.json(), run.shard));
    if (shards.back().rows.empty()) continue;
    const Report report = report_of({shards.back()});
    for (const Section& section : report.sections) {
      of_shards[section.name] += section.total.seconds;
      if (section.total.seconds < 0.999 * expected.at(section.name)) {
        EXPECT_TRUE(contains(section.total.lacks, "this part of the run lacks"));
      }
    }
  }
  expect_sums(of_shards, expected, "shards");
  expect_sums(reported_sums(read_run(run_json(merge_shards(shards)), "merged")), expected,
              "merged");
}

void expect_every_key_to_work_across(const ScriptedRun& run, const Summary& side,
                                     const Sums& expected) {
  Strings questions;
  for (const auto& [key, values] : every_axis()) {
    if (std::ranges::count(run.selection.sweep.axes, key, &SweptValues::first) != 0) {
      questions.push_back(key + "=" + values.front().text());
    }
  }
  if (!run.selection.sweep.points.empty()) questions.emplace_back("point=usual");
  for (const std::string& question : questions) {
    const auto found = compare_runs(side, side, {.across = Across::parse({question})}).networks;
    EXPECT_EQ(found.size(),
              question.starts_with("depth") ? expected.size() * 2 / 3 : expected.size() / 2)
        << question;
    for (const NetworkChange& each : found) {
      // These have layers that are skipped on one side only.
      if (contains(each.lacks, "other side") || question.starts_with("pass") ||
          question.starts_with("dtype") ||
          (question.starts_with("weights") && contains(each.variant, "backward"))) {
        continue;
      }
      EXPECT_NEAR(each.sum.old_seconds / expected.at(each.old_variant), 1, 1e-3)
          << question << each.variant;
      EXPECT_NEAR(each.sum.new_seconds / expected.at(each.variant), 1, 1e-3)
          << question << each.variant;
    }
  }
}

TEST(Totals, AreTheSameEverywhereForAnySweep) {
  Dice dice(19);
  for (int trial = 0; trial < 25; ++trial) {
    const ScriptedRun run = random_run(dice);
    const Sums expected = expected_sums(run);
    SCOPED_TRACE(fmt::format("trial {}, such as {}", trial, expected.rbegin()->first));
    const std::string console = std::regex_replace(run.console(), std::regex(R"(\s+)"), " ");
    for (const auto& [variant, seconds] : expected) {
      EXPECT_TRUE(contains(console, " " + variant + " " + time_text(seconds) + " ") ||
                  contains(console, " " + variant + " " + time_text(seconds * (1 + 1e-9)) + " ") ||
                  contains(console, " " + variant + " " + time_text(seconds * (1 - 1e-9)) + " "))
          << variant;
    }
    auto stored = read_run(run.json(), "run.json");
    expect_sums(reported_sums(stored), expected, "report");
    const Summary summary = summarize({&stored, 1});
    const Summary baseline = read_baseline(baseline_text(summary), "baseline");
    expect_sums(compared_sums(summary, run.summary()), expected, "compare");
    expect_sums(compared_sums(baseline, summary), expected, "baseline");
    expect_shards_to_add_up(run, dice.between(2, 3), expected);
    expect_every_key_to_work_across(run, summary, expected);
    expect_every_key_to_work_across(run, baseline, expected);

    stored.variants.clear();
    const auto of_format_1 = read_run(run_json(stored), "first.json");
    expect_sums(reported_sums(of_format_1), expected, "the first release's file");
    expect_sums(compared_sums(summarize({&of_format_1, 1}), summary), expected, "against it");
  }
}

TEST(Totals, ThePropertyCoversEveryAxis) {
  for (const Axis& axis : axes()) {
    EXPECT_EQ(std::ranges::count(every_axis(), axis.key, &SweptValues::first), 1) << axis.key;
  }
}

TEST(Totals, CoverageIsAShareOfTheWorkAndTheTextSaysWhatIsMissing) {
  using Role = Member::Role;
  Variant variant{.layers = {{.layer = "a", .op = "conv", .calls = 2, .work = 3},
                             {.layer = "b", .op = "relu", .work = 1, .role = Role::kUnselected},
                             {.layer = "c", .op = "LSTM", .work = 3},
                             {.layer = "d", .op = "reshape", .role = Role::kView}}};
  const auto time_of = [](const Member& member) {
    if (member.role == Role::kUnselected) return LayerTime();
    return LayerTime::of(member.op == "LSTM" ? Outcome::kSkipped : Outcome::kMeasured, 5);
  };
  Total total = total_of(variant, time_of);
  EXPECT_EQ(total.seconds, 10);
  EXPECT_EQ(total.coverage, 0.6);
  EXPECT_EQ(total.left_out, 1);
  EXPECT_EQ(total.lacks,
            "without 1 relu layer that the options leave out, and 1 LSTM layer that cannot run; "
            "60% of its work");

  variant.layers.erase(variant.layers.begin() + 2);
  EXPECT_TRUE(total_of(variant, time_of).lacks.starts_with("only 1 conv layer, without 1 relu"));
  variant.layers.erase(variant.layers.begin() + 1);
  total = total_of(variant, time_of);
  EXPECT_EQ(total.coverage, 1);
  EXPECT_EQ(total.lacks, "");
  variant.lists_all_layers = false;
  EXPECT_EQ(total_of(variant, time_of).coverage, std::nullopt);
}

TEST(Totals, APartHasNoLatencyOrThroughput) {
  ScriptedRun run(R"(
layers:
  - {name: a, op: relu, input: [$batch, 1000]}
  - {name: rnn, op: unsupported, type: LSTM, input: [$batch, $size]})");
  const auto model = [&](int size) -> Value {
    run.selection.sweep.set("size", {size});
    return model_table(report_of({read_run(run.json(), "run.json")})).rows.at(0);
  };
  EXPECT_NEAR(model(2000)["coverage"].as_number().value_or(0), 0.5, 1e-3);
  EXPECT_TRUE(model(2000)["latency (ms)"].is_unknown());
  EXPECT_TRUE(model(2000)["throughput (input/s)"].is_unknown());
  EXPECT_EQ(model(20)["latency (ms)"], 0.008);
  EXPECT_EQ(model(20)["throughput (input/s)"], 125'000);
}

}  // namespace

}  // namespace layer_bench::testing
