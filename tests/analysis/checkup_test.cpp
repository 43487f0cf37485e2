#include <map>

#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

namespace layer_bench::testing {
namespace {

struct Visit {
  int status;
  std::map<std::string, std::string> parts;  // "status: detail"
};

Visit doctor(const std::string& start) {
  const Finished run = Scratch().run(start + "layer_bench doctor --format json");
  Visit visit{run.status};
  for (const Value& row : list_at(parse_json(run.out), "rows")) {
    visit.parts[at(row, "part").text()] =
        at(row, "status").text() + ": " + at(row, "detail").text();
  }
  return visit;
}

TEST(Doctor, FindsNothingWrongWithAGpuThatWorks) {
  const Visit visit = doctor(with_gpu_double());
  EXPECT_EQ(visit.status, 0);
  for (const char* part : {"gpu", "gpu kernels", "gpu roofline", "plan"}) {
    EXPECT_TRUE(visit.parts.at(part).starts_with("ok")) << visit.parts.at(part);
  }
}

TEST(Doctor, SaysHowToMendCountersWithoutFailing) {
  const Visit visit = doctor(with_gpu_double("denied"));
  EXPECT_EQ(visit.status, 0);
  EXPECT_TRUE(contains(visit.parts.at("gpu counters"), "limited: "));
  EXPECT_TRUE(contains(visit.parts.at("gpu counters"), "; "));
}

TEST(Doctor, FailsIfAKernelIsWrong) {
  const Visit visit = doctor(with_gpu_double("wrong_strides"));
  EXPECT_EQ(visit.status, 1);
  EXPECT_TRUE(contains(visit.parts.at("gpu kernels"), "broken: conv: "));
}

TEST(Doctor, FailsIfTheGpuThatWasNamedIsNotThere) {
  const Finished run = Scratch().run(with_gpu_double() + "layer_bench doctor --device cuda:7");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(contains(run.out, "there is no cuda:7"));
}

TEST(Doctor, SavesADescriptionThatPlanTakes) {
  const Finished run = Scratch().run(
      with_gpu_double() +
      "layer_bench doctor --save-device gpu.yaml && layer_bench plan vgg19 --target gpu.yaml");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.err, "Target Test double"));
}

}  // namespace
}  // namespace layer_bench::testing
