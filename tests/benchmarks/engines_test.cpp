#include "benchmarks/cases/filter.h"
#include "benchmarks/measure/measurement.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

// Each engine is the fake device's, but with a time of its own; one that takes 0 is wrong, and
// one that takes less fails to launch.
class Engines final : public HeapDevice, private Planner {
 public:
  explicit Engines(std::vector<double> seconds) : seconds_(std::move(seconds)) {}

  const Planner& planner() const override { return *this; }
  Stopwatch stopwatch(const Kernel& kernel) override {
    kernel();
    return [this, engine = last_run_](std::int64_t /*launches*/, double /*phase*/) {
      if (std::exchange(last_timed_, engine) != engine) ++trial_;
      return Timing{.device_seconds = (trial_ == disturbed_trial ? 1.5 : 1) * seconds_[engine]};
    };
  }

  int disturbed_trial = -2;

 private:
  std::vector<Candidate> find_candidates(const Op& op, const PlanRequest& request) const override {
    std::vector<Candidate> engines(std::min(seconds_.size(), request.max_candidates),
                                   right_.planner().plan({.op = &op}).candidates.at(0));
    for (std::size_t i = 0; i < engines.size(); ++i) {
      engines[i].kernels = {"e" + std::to_string(i)};
      engines[i].bind = [this, i, bind = engines[i].bind](const Binding& binding) -> Kernel {
        return [this, i, compute = bind(binding)] {
          last_run_ = i;
          if (seconds_[i] < 0) throw std::runtime_error("no launch");
          if (seconds_[i] > 0) compute();
        };
      };
    }
    return engines;
  }
  Candidate plan_reorder(const TensorSpec& /*tensor*/, const Layout& /*from*/,
                         const Layout& /*to*/) const override {
    return {};
  }

  FakeDevice right_;
  std::vector<double> seconds_;
  mutable std::size_t last_run_ = 0;
  std::size_t last_timed_ = SIZE_MAX;
  int trial_ = -1;
};

Measurement measured(const std::vector<double>& seconds, const std::string& algo,
                     const std::string& engine = "", int disturbed_trial = -2) {
  Sweep sweep = sweep_of("layers: [{op: relu, input: [1, 8]}]");
  sweep.set("algo", {algo});
  const std::vector<Case> cases{cases_of(variants_of(sweep)).at(0).with_engine(engine)};
  Engines device(seconds);
  device.disturbed_trial = disturbed_trial;
  const PluginSet none;
  return measurement_of(cases[0], Sampler(device, cases, none).answer({}), cases[0], {});
}

TEST(Algo, TheHeuristicTakesTheFirstEngineAndARowOfAllItsOwn) {
  EXPECT_EQ(measured({3, 1, 2}, "heuristic").seconds, 3);
  const Measurement third = measured({3, 1, 2}, "all", "e2");
  EXPECT_EQ(third.seconds, 2);
  EXPECT_EQ(at(fields_of(third.layer), "case"), "relu/net/relu0/fp32/auto/b1/algo:e2");
}

TEST(Algo, BestReportsTheWinnerBesideTheHeuristicsChoice) {
  const Measurement best = measured({3, 1, 2}, "best");
  EXPECT_EQ(best.seconds, 1);
  EXPECT_EQ(at(fields_of(best.layer), "case"), "relu/net/relu0/fp32/auto/b1/algo:best");
  EXPECT_EQ(at(fields_of(best.layer), "kernels.0.name"), "e1");
  EXPECT_EQ(number_at(fields_of(best.layer), "engines.0.seconds"), 3);
  EXPECT_GT(number_at(fields_of(best.layer), "engines.2.build_seconds"), 0);
}

TEST(Algo, ANearTieGoesToTheHeuristic) { EXPECT_EQ(measured({1, 0.99}, "best").seconds, 1); }

TEST(Algo, OneDisturbedTrialDoesNotDecide) {
  for (int trial = 0; trial < 3; ++trial) {
    EXPECT_EQ(measured({1.1, 1, 1.2}, "best", "", trial).seconds, 1) << trial;
  }
}

TEST(Algo, AWrongEngineNeverWins) {
  const Measurement best = measured({0, 5}, "best");
  EXPECT_EQ(best.seconds, 5);
  EXPECT_TRUE(
      contains(best.layer.warnings.value_or(Strings()).at(0), "e0 was passed over: wrong output"));
  EXPECT_EQ(measured({0, 0}, "best").outcome, Outcome::kFailed);
}

TEST(Algo, AFailedLaunchLeadsToTheNextEngineButAWrongOutputDoesNot) {
  const Measurement third = measured({-1, -1, 7}, "heuristic");
  EXPECT_EQ(third.seconds, 7);
  EXPECT_EQ(at(fields_of(third.layer), "fallback"), "e0 could not run: no launch");
  EXPECT_EQ(measured({-1, -1}, "heuristic").message, "no launch");
  EXPECT_TRUE(contains(measured({0, 7}, "heuristic").message, "wrong output"));
  EXPECT_TRUE(contains(measured({-1, 0, 7}, "heuristic").message, "wrong output"));
}

TEST(Algo, AFilterIsAppliedAsFarAsItCanBeBeforeEnginesAreKnown) {
  const auto lets_through = [](const std::string& pattern) {
    return Filter(pattern)
        .before("algo:")
        .value_or(Filter(pattern))
        .selects("conv/a/algo:all/cache:warm");
  };
  EXPECT_TRUE(lets_through("^conv/a/algo:jit/cache:warm$"));
  EXPECT_TRUE(lets_through("relu|algo:jit"));
  EXPECT_TRUE(lets_through("-algo:jit"));
  EXPECT_FALSE(lets_through("^conv/b/algo:jit"));
  EXPECT_FALSE(lets_through("relu"));
}

}  // namespace
}  // namespace layer_bench::testing
