#include <sys/resource.h>

#include <set>

#include "counters/cpu/probe_loops.h"
#include "counters/roofline/peaks_cache.h"
#include "support/machine.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// Runs the program on the CPU, on a network of four small layers.
class Running : public ::testing::Test {
 protected:
  Running() {
    scratch.write("net.yaml", R"(
params: {width: 8}
layers:
  - {name: first, op: conv, input: [$batch, 4, 10, 10], channels: $width, kernel: 3}
  - {name: act, op: relu}
  - {name: again, op: relu}
  - {name: flat, op: reshape, shape: [$batch, -1]})");
  }

  Finished run(const std::string& arguments) const {
    return scratch.run("layer_bench --device cpu --network net.yaml " + arguments);
  }
  Value json(const std::string& arguments) const {
    const Finished finished = run("--benchmark_format=json " + arguments);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return parse_json(finished.out);
  }

  Scratch scratch;
};

TEST_F(Running, SaysFirstWhatItsTotalIsSureToLack) {
  const auto first_line = [&](const std::string& arguments) {
    return split(run("--benchmark_dry_run " + arguments).err).at(0);
  };
  run("--benchmark_dry_run");  // which may first have to probe the peaks
  EXPECT_FALSE(contains(first_line(""), "is a part"));
  EXPECT_TRUE(contains(first_line("--op conv"), "2 relu layers that the options leave out"));
  EXPECT_TRUE(contains(first_line("--shard 0/2"), "that this part of the run lacks"));
  scratch.write("net.yaml", "layers: [{op: relu, input: [8]}, {op: unsupported, type: LSTM}]");
  EXPECT_TRUE(contains(first_line(""), "without 1 LSTM layer that cannot run"));
}

// "benchmarks.*.layer.name string", for each value in the file.
void add_fields(const Value& value, const std::string& path, std::set<std::string>& fields) {
  if (const auto* record = value.as<Record>()) {
    for (const auto& [name, field] : *record) add_fields(field, join({path, name}, "."), fields);
  } else if (const auto* list = value.as<List>()) {
    for (const Value& item : *list) add_fields(item, path + ".*", fields);
  } else if (value.as_number()) {
    fields.insert(path + " number");
  } else {
    fields.insert(path + (value.as<bool>() != nullptr ? " flag" : " string"));
  }
}

TEST_F(Running, WritesEveryFieldOfTheFrozenRunOfFormat1) {
  std::set<std::string> frozen;
  std::set<std::string> current;
  add_fields(parse_json(read_file(fixture("run_v1.json"))), "", frozen);
  add_fields(json("--benchmark_repetitions=2 --dtype fp32,fp64 --set width=16 --threads 1"), "",
             current);
  EXPECT_GT(frozen.size(), 100U);
  for (const char* depends_on_machine :
       {"cpu_scaling", "cache_bytes", ".caches.", "p16 ", "f16 ", "8 "}) {
    std::erase_if(frozen, [&](const auto& field) { return contains(field, depends_on_machine); });
  }
  for (const std::string& field : frozen) EXPECT_TRUE(current.contains(field)) << field;
}

TEST_F(Running, ARowsCountersAgreeWithItsTimeAndThePeaks) {
  const Value run = json("");
  const Value row = at(run, "benchmarks.0");
  const double seconds = number_at(row, "real_time") / 1e9;
  const double flops_peak = number_at(run, "context.peaks.flops_per_second.fp32");
  const double bytes_peak = number_at(run, "context.peaks.bytes_per_second");
  const double flops = 2 * 8 * 8 * 8 * 4 * 9;
  const double bytes = 4 * (400 + 288 + 512);
  EXPECT_EQ(number_at(row, "flops"), flops);
  EXPECT_EQ(number_at(row, "dram_read_bytes") + number_at(row, "dram_write_bytes"), bytes);
  EXPECT_EQ(number_at(row, "memory_bound"), flops / bytes < flops_peak / bytes_peak ? 1 : 0);
  EXPECT_NEAR(number_at(row, "arithmetic_throughput"), flops / seconds / 1e9, 1e-6);
  const double floor = number_at(row, "roofline_floor_seconds");
  EXPECT_NEAR(number_at(row, "roofline_percent"), 100 * floor / seconds, 1e-6);
  const auto floor_at = [&](double bytes_per_second) {
    return std::max(flops / flops_peak / number_at(row, "layer.machine_speed.compute"),
                    bytes / bytes_per_second / number_at(row, "layer.machine_speed.memory"));
  };
  if (level2_cache_bytes(1) > 0) {
    EXPECT_NEAR(floor / floor_at(bytes_peak), 1, 1e-6) << "it fits L2, so it writes nothing back";
  }
  EXPECT_LT(floor,
            1.001 * floor_at(std::min(bytes_peak,
                                      number_at(run, "context.peaks.write_bytes_per_second"))));
  EXPECT_GT(number_at(row, "achieved_occupancy"), 0);
  EXPECT_LE(number_at(row, "achieved_occupancy"), 100);
  EXPECT_GE(number_at(row, "layer.samples"), 5);
  EXPECT_EQ(at(run, "benchmarks.2.real_time"), at(run, "benchmarks.1.real_time"));
  EXPECT_EQ(at(run, "views.0.name"), "reshape/net/flat/fp32/auto/b1");
}

TEST_F(Running, PeaksThatWereProbedOnABusyMachineAreCorrectedByItsProbes) {
  const auto with_cache = [&](const std::string& before) {
    const Finished finished =
        scratch.run(before +
                    "XDG_CACHE_HOME=$PWD/cache layer_bench --device cpu --threads 1 --network "
                    "net.yaml --op relu --benchmark_format=json");
    return at(parse_json(finished.out), "benchmarks.0");
  };
  const Value usual = with_cache("");
  const Value corrected = with_cache(
      R"(sed -i -E 's/bytes_per_second: .*/bytes_per_second: 1000/; s/^memory_probe_seconds: .*/memory_probe_seconds: 4000/' cache/layer_bench/peaks/* && )");
  EXPECT_GT(number_at(corrected, "layer.machine_speed.memory"),
            1000 * number_at(usual, "layer.machine_speed.memory"));
  EXPECT_DOUBLE_EQ(number_at(corrected, "roofline_floor_seconds"),
                   4096 / 1000.0 / number_at(corrected, "layer.machine_speed.memory"));
}

TEST_F(Running, ARowsCommandReproducesItAlone) {
  const Value row = at(json("--set width=8,12 --batch 1,3 --layout nchw --cache warm --threads 1"),
                       "benchmarks.9");
  EXPECT_EQ(at(row, "layer.case"), "conv/net/first/fp32/nchw/b3/cache:warm/threads:1/width:12");
  EXPECT_EQ(at(row, "layer.width"), 12);
  const Value again =
      parse_json(scratch.run(at(row, "layer.command").text() + " --benchmark_format=json").out);
  ASSERT_EQ(list_at(again, "benchmarks").size(), 1U);
  EXPECT_EQ(at(again, "benchmarks.0.name"), at(row, "name"));
}

TEST_F(Running, TheFlagsAboutTimeKeepTheirMeaning) {
  const Value counted =
      at(json("--benchmark_min_time=37x --benchmark_time_unit=ms"), "benchmarks.0");
  EXPECT_EQ(at(counted, "iterations"), 37);
  EXPECT_EQ(at(counted, "time_unit"), "ms");
  const Value dry =
      json("--benchmark_dry_run --benchmark_repetitions=3 --benchmark_context=a=b,c=d");
  EXPECT_EQ(list_at(dry, "benchmarks").size(), 3U);
  EXPECT_EQ(at(dry, "benchmarks.0.iterations"), 1);
  EXPECT_EQ(at(dry, "context.dry_run"), "true");
  EXPECT_EQ(at(dry, "context.c"), "d");
  EXPECT_EQ(run("--benchmark_context=device=mine").status, 2);
}

TEST_F(Running, AggregatesAreThoseOfTheRepetitionsInAnyOrder) {
  const Finished finished =
      run("--benchmark_repetitions=3 --benchmark_enable_random_interleaving=true "
          "--benchmark_display_aggregates_only --benchmark_format=json "
          "--benchmark_out=run.json");
  EXPECT_EQ(list_at(parse_json(finished.out), "benchmarks").size(), 3U * 4);
  const List rows = list_at(parse_json(scratch.read("run.json")), "benchmarks");
  ASSERT_EQ(rows.size(), 3U * 7);
  for (const char* field : {"real_time", "cpu_time", "roofline_percent"}) {
    const double sum =
        number_at(rows[0], field) + number_at(rows[1], field) + number_at(rows[2], field);
    EXPECT_NEAR(number_at(rows[3], field), sum / 3, sum * 1e-9) << field;
  }
  EXPECT_EQ(at(rows[3], "name"), at(rows[3], "layer.case").text() + "/manual_time_mean");
}

TEST_F(Running, SkipsAreReportedAndFailTheRunOnlyIfNothingElseIsLeft) {
  const Finished some = run("--dtype fp64,fp32 --benchmark_out=run.csv --benchmark_out_format=csv");
  EXPECT_EQ(some.status, 0);
  EXPECT_TRUE(contains(some.out, "skipped: oneDNN has no fp64 kernels for CPUs"));
  EXPECT_TRUE(scratch.read("run.csv").starts_with("name,iterations,"));
  EXPECT_EQ(split(scratch.read("run.csv")).size(), 1U + 8);
  EXPECT_EQ(run("--dtype fp64").status, 1);
}

TEST_F(Running, AlgoAllGivesEachEngineARowThatItsCommandReproduces) {
  const List rows = list_at(json("--algo all --op conv --cache warm"), "benchmarks");
  ASSERT_GT(rows.size(), 1U);
  const Value& last = rows.back();
  EXPECT_EQ(at(last, "layer.case"), "conv/net/first/fp32/auto/b1/algo:" +
                                        at(last, "layer.kernels.0.name").text() + "/cache:warm");
  const Value again =
      parse_json(scratch.run(at(last, "layer.command").text() + " --benchmark_format=json").out);
  ASSERT_EQ(list_at(again, "benchmarks").size(), 1U);
  EXPECT_EQ(at(again, "benchmarks.0.name"), at(last, "name"));
  EXPECT_TRUE(contains(run("--algo best --op conv").out, "best of " + std::to_string(rows.size())));
}

TEST_F(Running, EachNumberOfThreadsHasItsOwnRowsAndPeaks) {
  const Value run = json(
      "--threads 1..2 --op conv --benchmark_repetitions=2 --benchmark_enable_random_interleaving");
  for (const Value& row : list_at(run, "benchmarks")) {
    if (at(row, "run_type") != "iteration") continue;
    const Value capacity =
        at(run, at(row, "layer.threads") == 1 ? "context.by_threads.0" : "context.by_threads.1");
    EXPECT_EQ(at(capacity, "threads"), at(row, "layer.threads"));
    EXPECT_DOUBLE_EQ(number_at(row, "roofline_ridge"),
                     number_at(capacity, "peaks.flops_per_second.fp32") /
                         number_at(capacity, "peaks.bytes_per_second"));
    EXPECT_TRUE(at(row, "layer.shared_with").is_unknown());
  }
}

TEST_F(Running, Int8IsRightWithoutVnniToo) {
  const Finished finished = scratch.run(
      "ONEDNN_MAX_CPU_ISA=AVX2 layer_bench --device cpu --dtype int8 --benchmark_dry_run "
      "--layer '{op: dense, input: [4, 512], channels: 64}' "
      "--layer '{op: conv, input: [1, 64, 8, 8], channels: 64, kernel: 3}'");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(Running, TransposesBf16InOurKernelWhereOneDnnHasOnlyPortableCode) {
  const Finished finished = scratch.run(
      "ONEDNN_MAX_CPU_ISA=AVX2 layer_bench --device cpu --dtype bf16 --benchmark_dry_run "
      "--benchmark_format=json --layer '{op: transpose, input: [32, 32], axes: [1, 0]}'");
  EXPECT_EQ(at(parse_json(finished.out), "benchmarks.0.layer.engine"), "layer_bench:gather");
}

TEST_F(Running, TheOutputFileSurvivesAClosedPipeAndNeverReplacesTheNetwork) {
  run("--benchmark_out=run.json | true");
  EXPECT_EQ(list_at(parse_json(scratch.read("run.json")), "benchmarks").size(), 3U);
  EXPECT_EQ(run("--benchmark_out=./net.yaml").status, 2);
  EXPECT_TRUE(contains(scratch.read("net.yaml"), "layers:"));
}

TEST_F(Running, TheBannerAndTheProgressBarGoToStderrAndTheBarOnlyToATerminal) {
  const Finished piped = run("");
  EXPECT_TRUE(contains(piped.err, "oneDNN"));
  EXPECT_TRUE(contains(piped.err, "4 cases: dtype fp32, layout auto, cache cold"));
  EXPECT_FALSE(contains(piped.out + piped.err, "\033"));
  if (scratch.run("command -v script").status != 0) GTEST_SKIP() << "needs util-linux's script";
  EXPECT_TRUE(contains(scratch
                           .run("TERM=xterm script -qec 'layer_bench --device cpu --network "
                                "net.yaml --benchmark_min_time=5x' /dev/null")
                           .out,
                       " left  relu/"));
}

TEST_F(Running, PeaksAreProbedOnceForEachMachineUnlessAskedAgain) {
  const auto bandwidth = [&](const std::string& more) {
    const Finished finished = scratch.run(
        "XDG_CACHE_HOME=$PWD/cache layer_bench --device cpu --network net.yaml "
        "--benchmark_format=json " +
        more);
    return number_at(parse_json(finished.out), "context.peaks.bytes_per_second");
  };
  const double first = bandwidth("");
  EXPECT_EQ(bandwidth(""), first);
  EXPECT_NE(bandwidth("--probe-peaks"), first);
}

// So a row's floor rests on the rate that its own probes reached, however lucky the first run was.
TEST(Peaks, TheComputeProbeTakesItsCachedTimeAtExactlyThePeak) {
  const Scratch scratch;
  ASSERT_EQ(scratch
                .run("XDG_CACHE_HOME=$PWD layer_bench --device cpu --threads 1 --benchmark_dry_run "
                     "--layer '{op: relu, input: [8]}'")
                .status,
            0);
  const Peaks peaks =
      load_peaks(*std::filesystem::directory_iterator(scratch.path() / "layer_bench/peaks"))
          .value_or(Peaks());
  const double flops = widest_probe_loops().arithmetic.at(DType::kFp32)(50'000);
  EXPECT_NEAR(peaks.compute_probe_seconds * peaks.flops_per_second.at(DType::kFp32) / flops, 1,
              1e-6);
}

TEST(ShippedRun, VerifiesEveryLayerOfTheFourNetworksInUnder2GiB) {
  const Finished finished =
      Scratch().run("layer_bench --device cpu --benchmark_dry_run --benchmark_format=json");
  EXPECT_EQ(finished.status, 0) << finished.err;
  const List rows = list_at(parse_json(finished.out), "benchmarks");
  EXPECT_EQ(rows.size(), 83U + 62 + 455 + 384);
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  EXPECT_LT(usage.ru_maxrss, 2 * 1024 * 1024) << "KiB";
  for (const Value& row : rows) {
    EXPECT_EQ(at(row, "layer.verified"), true) << at(row, "name");
    EXPECT_EQ(at(row, "layer.reference_kernel"), false) << at(row, "name");
  }
}

}  // namespace
}  // namespace layer_bench::testing
