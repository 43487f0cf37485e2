#include "analysis/advice/advisor.h"

#include "analysis/advice/contender.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

// Its kernels are right, and each moves a clock on by what `seconds_of` says.
class ScriptedDevice final : public HeapDevice, private Planner {
 public:
  const Planner& planner() const override { return *this; }

  Timing time_to_finish(const Kernel& kernel) override {
    clock_ = 0;
    kernel();
    return {.device_seconds = clock_};
  }
  Stopwatch stopwatch(const Kernel& kernel) override {
    return [this, &kernel](std::int64_t /*launches*/, double /*phase*/) {
      return time_to_finish(kernel);
    };
  }

  std::function<double(const Op&, const std::string& engine)> seconds_of;
  std::string wrong_engine;

 private:
  std::vector<Candidate> find_candidates(const Op& op, const PlanRequest& request) const override {
    std::vector<Candidate> candidates;
    for (const std::string engine : {"first", "second"}) {
      if (candidates.size() == request.max_candidates) break;
      Candidate candidate = right_.planner().plan({.op = &op}).candidates.at(0);
      candidate.kernels = {engine};
      candidate.bind = [this, bind = candidate.bind, seconds = seconds_of(op, engine),
                        is_idle = engine == wrong_engine](const Binding& binding) -> Kernel {
        return [this, kernel = bind(binding), seconds, is_idle] {
          if (!is_idle) kernel();
          clock_ += seconds;
        };
      };
      candidates.push_back(candidate);
    }
    return candidates;
  }

  Candidate plan_reorder(const TensorSpec& tensor, const Layout& from,
                         const Layout& to) const override {
    return right_.planner().plan_reorder(tensor, from, to);
  }

  FakeDevice right_;
  mutable double clock_ = 0;
};

class Advising : public ::testing::Test {
 protected:
  // As given, `a` takes 4 s, `b` 4 s and the relu 2 s.
  Advising() {
    device.seconds_of = [](const Op& op, const std::string& engine) {
      if (op.name() == "relu") return 2.0;
      const bool suits_engine = engine == "second" && op.output().shape.back() == 16;
      return (suits_engine ? 3 : 4) * (op.dtype() == DType::kBf16 ? 0.5 : 1) *
             (op.output().shape.back() == 32 ? 0.9 : 1);
    };
  }

  Value advice(double largest_error = 0) {
    Sweep sweep = sweep_of(network);
    sweep.base.settings.profile = true;
    return advise(device, {.sweep = sweep,
                           .command_start = {"lb"},
                           .largest_error = largest_error,
                           .race_seconds = 0})
        .as_record();
  }

  static Strings summary_of(const Value& list) {
    Strings lines;
    for (const Value& row : list["rows"].items()) {
      lines.push_back(row["kind"].text() + " " +
                      three_digits(row["saved_time"].as_number().value_or(0)) +
                      (row["applied"] == true ? " applied" : ""));
    }
    return lines;
  }

  ScriptedDevice device;
  std::string network = R"(
inputs: {x: [1, 16]}
layers:
  - {name: a, op: dense, channels: 16}
  - {op: relu}
  - {name: b, op: dense, channels: 30}
)";
};

TEST_F(Advising, SpeaksInTheTermsOfTheNetworksFramework) {
  EXPECT_FALSE(contains(advice().text(), "In PyTorch"));
  network = "framework: pytorch" + network;
  EXPECT_TRUE(contains(advice().text(), "In PyTorch, run it under torch.autocast"));
}

TEST_F(Advising, ListsSavingsByTimeAndAppliesThoseThatKeepTheOutputs) {
  const Value list = advice();
  EXPECT_EQ(summary_of(list), (Strings{"precision 4.00", "fuse 2.00 applied", "engine 1.00 applied",
                                       "channels 0.400"}));
  EXPECT_NEAR(list["baseline_time"].as_number().value_or(0), 10, 1e-9);
  EXPECT_NEAR(list["predicted_time"].as_number().value_or(0), 7, 1e-9);
  EXPECT_NEAR(list["measured_time"].as_number().value_or(0), 7, 1e-9);
  EXPECT_EQ(list["command"], "lb profile --network=net.yaml --fuse=true --engine=a=second");
  EXPECT_GT(list["rows"].items().at(0)["error"].as_number(), 1e-4);
  EXPECT_TRUE(contains(list["not_advised"].text(), "--dtype fp16: within the noise"));
}

TEST_F(Advising, AppliesALowerPrecisionOnlyWithinTheErrorThatIsAllowed) {
  EXPECT_EQ(summary_of(advice(1e-5)).at(0), "precision 4.00");
  const Value list = advice(0.05);
  EXPECT_EQ(summary_of(list).at(0), "precision 4.00 applied");
  EXPECT_NEAR(list["measured_time"].as_number().value_or(0), 3.5, 1e-9);
}

TEST_F(Advising, SeesTheErrorOfALowerPrecisionBeforeALayerThatCannotRun) {
  network += "  - {op: unsupported, type: LogSoftmax, output: [1, 30]}";
  const Value list = advice();
  EXPECT_EQ(summary_of(list).at(0), "precision 4.00");
  EXPECT_GT(list["rows"].items().at(0)["error"].as_number(), 1e-4);
}

TEST_F(Advising, NeverAdvisesAnEngineThatIsWrong) {
  device.wrong_engine = "second";
  EXPECT_EQ(advice()["command"], "lb profile --network=net.yaml --fuse=true");
}

TEST(ComparedTensors, AreThoseBeforeAnyDecision) {
  const Sweep sweep = sweep_of(R"(
inputs: {x: [4]}
layers:
  - {name: a, op: tanh}
  - {name: b, op: relu}
  - {name: mask, op: greater, scalar: 0.5}
  - {name: kept, op: mul, from: [mask, a]}
  - {name: other, op: exp, from: a})");
  const FakeDevice device;
  EXPECT_EQ(tensors_to_compare(*schedule_of(variants_of(sweep).front(), device.planner())),
            (Strings{"b", "other"}));
}

}  // namespace

}  // namespace layer_bench::testing
