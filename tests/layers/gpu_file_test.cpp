#include "layers/gpu_file.h"

#include "counters/plugin_adapter.h"
#include "counters/plugin_set.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/roofline_plugin.h"
#include "layers/ops/dense.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

DeviceDescription gpu_from(const std::string& text) {
  return read_gpu(yaml::parse(text, "gpu.yaml"));
}

TEST(GpuFile, Version1StillOpensWhole) {
  const DeviceDescription l4 = gpu_from(read_file(fixture("device_v1.yaml")));
  EXPECT_EQ(l4.name, "NVIDIA L4");
  EXPECT_EQ(l4.last_level_cache_bytes, 48 << 20);
  const GpuDescription& gpu = l4.gpu;
  EXPECT_EQ(
      Value(List{gpu.compute_capability, gpu.multiprocessors, gpu.clock_hz, gpu.memory_clock_hz,
                 gpu.memory_bus_bits, gpu.memory_bytes >> 20, gpu.threads_per_multiprocessor,
                 gpu.blocks_per_multiprocessor, gpu.shared_bytes_per_block}),
      Value(List{89, 58, 2040e6, 6251e6, 192, 23034, 1536, 24, 101376}));
}

TEST(GpuFile, WhatIsWrittenReadsBack) {
  Dice dice(4);
  for (int i = 0; i < 50; ++i) {
    DeviceDescription gpu = gpu_from(read_file(fixture("device_v1.yaml")));
    gpu.name = "Bob's: #" + std::to_string(dice.between(0, 99));
    gpu.gpu.clock_hz = 1e6 * static_cast<double>(dice.between(1, 5000));
    gpu.gpu.memory_bytes = dice.between(1, 1 << 20) << 20;
    const DeviceDescription read = gpu_from(gpu_yaml(gpu, "a test"));
    EXPECT_EQ(read.name, gpu.name);
    EXPECT_EQ(read.gpu.clock_hz, gpu.gpu.clock_hz);
    EXPECT_EQ(read.gpu.memory_bytes, gpu.gpu.memory_bytes);
  }
}

TEST(GpuFile, NamesTheLineOfAMistake) {
  const auto error_with = [](const char* from, const char* to) {
    return input_error(
        [&] { gpu_from(replace_all(read_file(fixture("device_v1.yaml")), from, to)); });
  };
  EXPECT_TRUE(contains(error_with(": 89", ": 8.9"), "gpu.yaml:6: compute_capability must be"));
  EXPECT_TRUE(contains(error_with("l2_kib", "l2_kb"), "did you mean 'l2_kib'"));
  EXPECT_TRUE(contains(error_with("multiprocessors: 58", ""), "'multiprocessors' is missing"));
  EXPECT_TRUE(contains(error_with("format: 1", "format: 2"), "gpu.yaml:1"));
}

// TFLOP/s in fp32 and fp16, and GB/s, as published. The tensor rates published for the H100, H200,
// B200 and B300 assume a lower clock than the highest.
TEST(ShippedGpus, HaveThePublishedPeaks) {
  struct Published {
    const char* name;
    double fp32, fp16, bandwidth;
  };
  for (const auto& [name, fp32, fp16, bandwidth] :
       {Published{"v100", 15.7, 125, 900}, Published{"t4", 8.1, 65, 320},
        Published{"a100", 19.5, 312, 1555}, Published{"l4", 30.3, 121, 300},
        Published{"rtx4090", 82.6, 165, 1008}, Published{"h100", 66.9, 989 * 1980 / 1830.0, 3352},
        Published{"h200", 66.9, 989 * 1980 / 1830.0, 4800}, Published{"a100_80gb", 19.5, 312, 2039},
        Published{"l40s", 91.6, 366, 864}, Published{"rtx5090", 104.8, 209.5, 1792},
        Published{"b300", 77, 2300 * 2032 / 1898.0, 7672},
        Published{"b200", 74, 2225 * 1965 / 1830.0, 7672}}) {
    const Peaks peaks = gpu_peaks(shipped_gpu(name));
    EXPECT_NEAR(peaks.flops_per_second.at(DType::kFp32) / 1e12, fp32, fp32 / 100) << name;
    EXPECT_NEAR(peaks.flops_per_second.at(DType::kFp16) / 1e12, fp16, fp16 / 100) << name;
    EXPECT_NEAR(peaks.bytes_per_second.value_or(0) / 1e9, bandwidth, bandwidth / 100) << name;
  }
}

// They were timed with warm caches, so those that fit L2 may beat a floor that counts DRAM.
TEST(ShippedGpus, HaveFloorsThatNoMeasuredBf16ProductBeats) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const std::string file = std::string(corpus) + "/corpus/gpu_times/gemm.csv.gz";
  for (const char* target : {"a100_80gb", "l40s", "h100", "b200"}) {
    const DeviceDescription gpu = shipped_gpu(target);
    PluginSet roofline;
    roofline.add(as_plugin(std::make_unique<RooflinePlugin>(gpu_peaks(gpu))));
    const Finished rows =
        Scratch().run(shell_command({"zgrep", "^" + gpu.name + ",bfloat16,", file}));
    int compared = 0;
    for (const std::string& line : split(rows.out)) {
      const Strings cells = split(line, ',');  // device, dtype, m, n, k, milliseconds
      const Dense dense({{std::stoll(cells.at(2)), std::stoll(cells.at(4))}, DType::kBf16},
                        Attributes({{"channels", std::int64_t{std::stoll(cells.at(3))}}}));
      if (dense.cost().bytes() <= gpu.last_level_cache_bytes) continue;
      ++compared;
      EXPECT_GE(std::stod(cells.at(5)) / 1e3,
                roofline.collect(dense, {}).layer.at("roofline_floor_seconds").value)
          << line;
    }
    EXPECT_GT(compared, 1000) << target;
    RecordProperty(target, compared);
  }
}

}  // namespace
}  // namespace layer_bench::testing
