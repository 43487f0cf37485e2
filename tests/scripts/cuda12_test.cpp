#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

namespace layer_bench::testing {
namespace {

TEST(SlowCuda12, BuildsPlansForAV100AndLendsItsCudnnToTheUsualBuild) {
  const Scratch scratch;
  const Finished built =
      scratch.run(shell_command({source_file("tests/scripts/build_with_cuda12.sh")}));
  ASSERT_EQ(built.status, 0) << built.err;
  const std::string build = split(built.out).at(0);
  const std::string toolkit = split(built.out).at(1);
  EXPECT_TRUE(std::filesystem::exists(build + "/lib/liblayer_bench_cupti.so"));

  const auto plan = [&](std::vector<std::string> words) {
    words.insert(words.begin() + 1, {"plan", "vgg19", "--format=json"});
    return parse_json(scratch.run(with_driver_double() + shell_command(words)).out);
  };
  const Value v100 = plan({build + "/bin/layer_bench", "--target=v100"});
  EXPECT_EQ(at(v100, "versions.CUDA"), "12.9");
  EXPECT_TRUE(contains(at(v100, "rows.1.engine").text(), "cudnn:conv"));

  const Value borrowed = plan({"layer_bench", "--target=h100", "--cudnn", toolkit});
  EXPECT_TRUE(contains(at(borrowed, "versions.cuDNN").text(), "9.10."));
  EXPECT_TRUE(at(borrowed, "cudnn_library").text().starts_with(toolkit));
  EXPECT_TRUE(contains(at(borrowed, "rows.1.engine").text(), "cudnn:conv"));
}

}  // namespace
}  // namespace layer_bench::testing
