#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Finished listing(const std::string& arguments, const std::string& sweep = "") {
  const Scratch scratch;
  scratch.write("s.yaml", sweep);
  return scratch.run("layer_bench --benchmark_list_tests " + arguments);
}

std::string frozen() { return "--sweep " + shell_command({fixture("sweep_v1.yaml")}); }

TEST(SweepFile, ReadsTheFrozenFileOfFormat1) {
  const std::string narrow =
      "/algo:best/cache:warm/ks:1/size:16/threads:1/widths:[2,4]/manual_time";
  EXPECT_EQ(split(listing(frozen()).out), (Strings{"dense/frozen/dense0/fp32/nhwc/b1" + narrow,
                                                   "dense/frozen/dense0/fp32/nhwc/b1/algo:best/"
                                                   "cache:warm/ks:5/size:16/threads:1/manual_time",
                                                   "dense/frozen/dense0/int8/nhwc/b1" + narrow,
                                                   "dense/frozen/dense0/int8/nhwc/b2" + narrow}));
}

TEST(SweepFile, AnOptionReplacesItsKeyButCannotContradictAPoint) {
  EXPECT_EQ(split(listing(frozen() + " --dtype bf16 --batch 3").out).size(), 2U);
  EXPECT_TRUE(contains(listing(frozen() + " --set ks=7").err, "whose point narrow sets it"));
}

TEST(SweepFile, AnExclusionSeesDefaultsToo) {
  EXPECT_EQ(
      listing("--sweep s.yaml --op dense",
              "network: mobilenet_v1_0.5\ndtype: [native, int8]\npoints: {a: {size: 64}, b: {}}\n"
              "exclude: [{dtype: fp32}, {size: 224}]")
          .out,
      "dense/mobilenet_v1_0.5/dense/int8/auto/b1/size:64/manual_time\n");
}

TEST(SweepFile, TheShippedOnes) {
  EXPECT_EQ(split(listing("--sweep yolo_kernel_size --op conv").out).size(), 3U * 141);
  EXPECT_EQ(split(listing("--sweep precisions").out).size(), 7U * 222);
  EXPECT_EQ(split(listing("--sweep batch_sizes --op conv").out).size(),
            (7U * (27 + 19)) + (5 * 35) + (4 * 141));
  EXPECT_TRUE(contains(listing("--sweep precision").err, "did you mean 'precisions'?"));
}

TEST(SweepFile, AMistakeGivesItsLine) {
  const auto expect_error = [](const std::string& rest, const std::string& message) {
    const Finished run = listing("--sweep s.yaml", "network: vgg19\n" + rest);
    EXPECT_EQ(run.status, 2) << rest;
    EXPECT_TRUE(contains(run.err, message));
  };
  expect_error("dtypes: fp16", "s.yaml:2: unknown key 'dtypes'; did you mean 'dtype'?");
  expect_error("dtype:\n- fp32\n- fp61", "s.yaml:4: unknown dtype 'fp61'");
  expect_error("batch: []", "s.yaml:2: 'batch' has no value");
  expect_error("batch: 0..2", "s.yaml:2: 'batch' must be at least 1");
  expect_error("batch: 2\npoints: {a: {batch: 4}}",
               "s.yaml:3: 'batch' is swept for the whole file");
  expect_error("points: {a: {size: 64}}\nexclude: [{point: b}]", "s.yaml:3: unknown point 'b'");
  expect_error("exclude: [{sise: 3}]", "s.yaml:2: unknown setting 'sise'");
  expect_error("exclude: [{batch: 1}]", "leave nothing to run");
  expect_error("exclude: [{network: vg19}]", "did you mean 'vgg19'?");
  expect_error("points: {a: {sise: 64}}", "s.yaml:2: no network uses $sise; did you mean 'size'?");
  expect_error("batch: [1, 2]\nexclude: [{batch: 20}]", "s.yaml:3: the sweep's batch is never 20");
  expect_error("points: {a: {size: 64}, b: {size: 64}}", "a and b have the same settings");
  expect_error("format: 2", "s.yaml:2: the file has format 2");
}

}  // namespace
}  // namespace layer_bench::testing
