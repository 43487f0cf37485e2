#include "counters/derive.h"
#include "counters/model/model_plugin.h"
#include "counters/plugin_set.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/peaks_cache.h"
#include "counters/roofline/roofline_plugin.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// On a GPU of 1 TFLOP/s in fp32 and 100 GB/s, whose ridge is 10.
Readings readings_of(const Op& op, double seconds) {
  const Peaks peaks{.flops_per_second = {{DType::kFp32, 1e12}}, .bytes_per_second = 1e11};
  PluginSet plugins;
  plugins.add(as_plugin(std::make_unique<ModelPlugin>()));
  plugins.add(as_plugin(std::make_unique<RooflinePlugin>(peaks)));
  return with_derived(plugins.collect(op, {}), op.cost(), seconds);
}

TEST(Roofline, AMatrixProductIsBoundByCompute) {
  const Counters counters =
      readings_of(*op_from("op: dense, input: [600, 600], channels: 600"), 864e-6).layer;
  EXPECT_EQ(counters.at("flops").value, 432e6);
  EXPECT_EQ(counters.at("dram_read_bytes").value, 2.88e6);
  EXPECT_EQ(counters.at("dram_write_bytes").value, 1.44e6);
  EXPECT_EQ(counters.at("arithmetic_intensity").value, 100);
  EXPECT_EQ(counters.at("memory_bound").value, 0);
  EXPECT_DOUBLE_EQ(counters.at("arithmetic_throughput").value, 500);
  EXPECT_DOUBLE_EQ(counters.at("roofline_percent").value, 50);
  EXPECT_EQ(limiter_of(counters, 1e-6), Limiter::kCompute);
}

TEST(Roofline, AMapIsBoundByMemoryOrIfTinyByLatency) {
  const Counters counters = readings_of(*op_from("op: relu, input: [100000]"), 32e-6).layer;
  EXPECT_EQ(counters.at("memory_bound").value, 1);
  EXPECT_DOUBLE_EQ(counters.at("roofline_percent").value, 25);
  EXPECT_EQ(limiter_of(counters, 7e-6), Limiter::kMemory);
  EXPECT_EQ(limiter_of(counters, 9e-6), Limiter::kLatency);
}

TEST(Roofline, TheFloorLeavesOutElementsThatAStrideSkips) {
  const auto pool = op_from("op: max_pool, input: [1, 1, 1000], kernel: 1, stride: 10");
  EXPECT_DOUBLE_EQ(readings_of(*pool, 1).layer.at("roofline_floor_seconds").value, 800 / 1e11);
}

TEST(Roofline, WritesBeyondTheCacheHaveTheirOwnRate) {
  const Peaks peaks{.flops_per_second = {{DType::kFp32, 100}},
                    .bytes_per_second = 10,
                    .write_bytes_per_second = 4,
                    .cache_bytes = 20};
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(0, DType::kFp32, 40, 20), 4);
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(0, DType::kFp32, 120, 60), 8 + 10);
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(0, DType::kFp32, 40, 20, {.memory = 0.5}), 8);
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(1000, DType::kFp32, 40, 20, {.compute = 2}), 5);
}

TEST(Roofline, WritesWithinTheCacheMayBeSlowerThanReadsToo) {
  const Peaks peaks{.bytes_per_second = 10,
                    .write_bytes_per_second = 4,
                    .cached_write_bytes_per_second = 5,
                    .cache_bytes = 20};
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(0, DType::kFp32, 120, 60), 6 + 4 + 10);
}

TEST(Roofline, ALayerThatFitsTheCoresCachesWritesAsFastAsItReads) {
  const Peaks peaks{.bytes_per_second = 10, .write_bytes_per_second = 4, .core_cache_bytes = 40};
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(0, DType::kFp32, 40, 20), 4);
  EXPECT_DOUBLE_EQ(peaks.floor_seconds(0, DType::kFp32, 50, 20), 3 + 5);
}

TEST(Roofline, WhatIsUnknownIsAbsentAndExplained) {
  const Readings readings = readings_of(*op_from("op: relu, input: [8]", DType::kFp16), 1);
  for (const char* metric : {"memory_bound", "roofline_percent"}) {
    EXPECT_FALSE(readings.layer.contains(metric));
    EXPECT_TRUE(contains(join(readings.warnings, " "), metric));
  }
  EXPECT_EQ(limiter_of(readings.layer, 1e-6), std::nullopt);
}

Peaks peaks_of(const std::string& name, int capability, int multiprocessors, double megahertz) {
  return gpu_peaks({.name = name,
                    .gpu = {.compute_capability = capability,
                            .multiprocessors = multiprocessors,
                            .clock_hz = megahertz * 1e6,
                            .memory_clock_hz = 2619e6,
                            .memory_bus_bits = 5120}});
}

TEST(GpuPeaks, AgreeWithTheDataSheets) {
  const auto expect = [](const Peaks& peaks, DType dtype, double teraflops) {
    EXPECT_NEAR(peaks.flops_per_second.at(dtype) / 1e12, teraflops, teraflops / 100);
  };
  expect(peaks_of("Tesla T4", 75, 40, 1590), DType::kFp16, 65);
  expect(peaks_of("NVIDIA A100-SXM4-40GB", 80, 108, 1410), DType::kTf32, 156);
  expect(peaks_of("NVIDIA L4", 89, 58, 2040), DType::kBf16, 121);
  expect(peaks_of("NVIDIA GeForce RTX 4090", 89, 128, 2520), DType::kFp16, 165);
  expect(peaks_of("NVIDIA H200", 90, 132, 1830), DType::kFp16, 989);
  expect(peaks_of("NVIDIA GeForce RTX 4090", 89, 128, 2520), DType::kInt8, 661);
  expect(peaks_of("NVIDIA GeForce RTX 4090", 89, 128, 2520), DType::kFp8, 330);
  expect(peaks_of("Tesla T4", 75, 40, 1590), DType::kInt8, 130);
  const Peaks h100 = peaks_of("NVIDIA H100 80GB HBM3", 90, 132, 1980);
  expect(h100, DType::kFp32, 66.9);
  EXPECT_NEAR(h100.bytes_per_second.value_or(0), 3352e9, 1e9);
  EXPECT_EQ(h100.source, Source::kModelled);
}

TEST(GpuPeaks, AreNotGuessed) {
  EXPECT_TRUE(peaks_of("NVIDIA Future", 150, 200, 2000).flops_per_second.empty());
  EXPECT_FALSE(peaks_of("Tesla T4", 75, 40, 1590).flops_per_second.contains(DType::kBf16));
}

TEST(GpuPeaks, CoverCutDownAndIntegratedGpus) {
  const auto teraflops = [](const Peaks& peaks, DType dtype) {
    return peaks.flops_per_second.at(dtype) / 1e12;
  };
  EXPECT_NEAR(teraflops(peaks_of("NVIDIA H20-3e", 90, 78, 1830), DType::kBf16), 148, 2);
  EXPECT_NEAR(teraflops(peaks_of("Orin", 87, 16, 1300), DType::kInt8), 85, 1);
  EXPECT_NEAR(teraflops(peaks_of("NVIDIA Thor", 110, 20, 1575), DType::kFp8), 517, 2);
  EXPECT_EQ(peaks_of("NVIDIA GB10", 121, 48, 2418).bytes_per_second, 273e9);
  EXPECT_EQ(peaks_of("Orin", 87, 16, 1300).bytes_per_second, 204.8e9);
  EXPECT_EQ(peaks_of("Orin", 87, 8, 918).bytes_per_second, 102.4e9);
}

TEST(GpuPeaks, NameTheLineOfAMistakeInTheirTable) {
  const auto error_in = [](const std::string& entry) {
    return input_error([&] { gpu_peaks({}, yaml::parse("gpus:\n  - {" + entry + "}", "t.yaml")); });
  };
  EXPECT_EQ(error_in("compute_capability: 89, per_cycle: {fp32: 1}, source: s"), "no error");
  EXPECT_TRUE(contains(error_in("compute_capability: 89, per_cycle: {}"), "t.yaml:2: 'source'"));
  EXPECT_TRUE(
      contains(error_in("compute_capability: 8.9, per_cycle: {}, source: s"), "89 for 8.9"));
  EXPECT_TRUE(
      contains(error_in("compute_capability: 89, per_cycle: {fp61: 1}, source: s"), "fp61"));
  EXPECT_TRUE(
      contains(error_in("compute_capability: 89, per_cycle: {fp16: 0}, source: s"), "above 0"));
}

TEST(PeaksCache, ReadsTheFrozenFileOfFormat1AndWhatItWrites) {
  const Peaks frozen = load_peaks(fixture("peaks_v1.yaml")).value_or(Peaks());
  EXPECT_EQ(frozen.bytes_per_second, 2e10);
  EXPECT_EQ(frozen.flops_per_second.at(DType::kFp32), 1.5e11);
  const Scratch scratch;
  save_peaks(frozen, scratch.path() / "new/peaks.yaml");
  EXPECT_EQ(load_peaks(scratch.path() / "new/peaks.yaml").value_or(Peaks()).flops_per_second,
            frozen.flops_per_second);
}

TEST(PeaksCache, IgnoresAFileThatItCannotTrust) {
  const Scratch scratch;
  const std::string good = read_file(fixture("peaks_v1.yaml"));
  EXPECT_FALSE(load_peaks(scratch.path() / "missing"));
  for (const std::string& text : {good.substr(0, 40), replace_all(good, "format: 1", "format: 2"),
                                  replace_all(good, "1.5e+11", "0"), std::string("[")}) {
    EXPECT_FALSE(load_peaks(scratch.write("peaks.yaml", text))) << text;
  }
}

}  // namespace
}  // namespace layer_bench::testing
