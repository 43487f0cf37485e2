#include "analysis/regressions/verdict.h"

#include <cmath>

#include "analysis/regressions/paired_evidence.h"
#include "analysis/regressions/thresholds.h"
#include "tests/support/checks.h"
#include "tests/support/made_up_runs.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Verdict verdict_of(double ratio, double error) {
  return judge({std::log(ratio), error, 10}, 0.05, 0.05).verdict;
}

Verdict stored_verdict(double log_ratio, double error, double shared_shift = 0) {
  const Judgement found = judge_stored({.log_ratio = log_ratio,
                                        .standard_error = error,
                                        .degrees_of_freedom = 20,
                                        .shared_shift = shared_shift},
                                       0.001, std::expm1(0.05));
  EXPECT_TRUE(found.low <= found.ratio && found.ratio <= found.high);
  return found.verdict;
}

// With 20 degrees of freedom, Student's t is 1.725 at 5%, 2.528 at 1% and 3.850 at 0.05%.
TEST(Verdict, OfStoredRunsHoldsEachClaimToItsOwnErrorRate) {
  for (const double sign : {1, -1}) {
    const Verdict change = sign > 0 ? Verdict::kRegressed : Verdict::kImproved;
    EXPECT_EQ(stored_verdict(sign * 0.032, 0.01), Verdict::kSame);
    EXPECT_EQ(stored_verdict(sign * 0.033, 0.01), Verdict::kInconclusive);
    EXPECT_EQ(stored_verdict(sign * 0.075, 0.01), Verdict::kInconclusive);
    EXPECT_EQ(stored_verdict(sign * 0.076, 0.01), change);
    EXPECT_EQ(stored_verdict(sign * 0.384, 0.1), Verdict::kInconclusive);
    EXPECT_EQ(stored_verdict(sign * 0.386, 0.1), change);
  }
}

TEST(Verdict, OfStoredRunsHoldsWhoeverCausedASharedShift) {
  EXPECT_EQ(stored_verdict(0.1, 0.01, 0.04), Verdict::kInconclusive);
  EXPECT_EQ(stored_verdict(0.12, 0.01, 0.04), Verdict::kRegressed);
  EXPECT_EQ(stored_verdict(0.07, 0.01, -0.04), Verdict::kRegressed);
  EXPECT_EQ(stored_verdict(0.06, 0.01, -0.04), Verdict::kInconclusive);
  EXPECT_EQ(stored_verdict(0.04, 0.01, 0.04), Verdict::kInconclusive);
  EXPECT_EQ(stored_verdict(0, 0.01, 0.04), Verdict::kInconclusive);
  EXPECT_EQ(stored_verdict(0.02, 0.01, 0.04), Verdict::kSame);
}

TEST(Verdict, TheIntervalIsStudents) {
  const Judgement judgement = judge({0.2, 0.01, 10}, 0.05, 0.05);
  EXPECT_NEAR(std::log(judgement.low), 0.2 - 0.02228, 1e-5);
  EXPECT_NEAR(std::log(judgement.high), 0.2 + 0.02228, 1e-5);
  EXPECT_NEAR(judgement.detectable, (1.05 * std::exp(0.02228 + 0.01372)) - 1, 1e-5);
}

TEST(Verdict, EachNeedsItsEvidence) {
  EXPECT_EQ(verdict_of(1.10, 0.01), Verdict::kRegressed);
  EXPECT_EQ(verdict_of(0.90, 0.01), Verdict::kImproved);
  EXPECT_EQ(verdict_of(1.02, 0.01), Verdict::kSame);
  EXPECT_EQ(verdict_of(1.06, 0.01), Verdict::kInconclusive);
  EXPECT_EQ(verdict_of(1.00, 0.05), Verdict::kInconclusive);
}

// Restarts until there is a verdict, as `ab` does.
Verdict sequential_verdict(double ratio, double error_rate, Dice& dice) {
  PairedEvidence evidence;
  while (!evidence.is_exhausted()) {
    const double freak = dice.between(0, 24) == 0 ? normal(dice) : 0;
    const double of_process = std::exp((0.03 * normal(dice)) + freak);
    evidence.add_restart(std::vector(3, SlicePair{1, ratio * of_process}));
    const Verdict verdict = evidence.judgement(error_rate, 0.05).value_or(Judgement()).verdict;
    if (verdict != Verdict::kInconclusive) return verdict;
  }
  return Verdict::kInconclusive;
}

TEST(PairedEvidence, KeepsItsErrorRateThoughItLooksAgainAndAgain) {
  Dice dice(1);
  int alarms = 0;
  for (int trial = 0; trial < 200; ++trial) {
    alarms += sequential_verdict(1.05, 0.05, dice) == Verdict::kRegressed ? 1 : 0;
  }
  EXPECT_LE(alarms, 5) << "a change of just the threshold may be called larger 2.5% of the time";
}

TEST(PairedEvidence, DecidesDespiteFreakProcesses) {
  Dice dice(2);
  for (int trial = 0; trial < 50; ++trial) {
    EXPECT_EQ(sequential_verdict(1.0, 0.001, dice), Verdict::kSame);
    EXPECT_EQ(sequential_verdict(1.1, 0.001, dice), Verdict::kRegressed);
  }
}

TEST(PairedEvidence, ManySlicesOfFewProcessesProveNothing) {
  PairedEvidence evidence;
  for (int restart = 0; restart < 2; ++restart) {
    evidence.add_restart(std::vector(999, SlicePair{1, 2}));
  }
  EXPECT_FALSE(evidence.judgement(0.05, 0.05));
  EXPECT_DOUBLE_EQ(evidence.times().new_seconds, 2);
}

TEST(Thresholds, TheFrozenFileOfFormat1GivesTheFirstPatternThatMatches) {
  const Thresholds thresholds("", fixture("thresholds_v1.yaml"));
  EXPECT_DOUBLE_EQ(thresholds.of("relu/vgg19/relu1_1/fp32/auto/b1"), 0.2);
  EXPECT_DOUBLE_EQ(thresholds.of("conv/vgg19/fc6/fp32/auto/b1"), 0.025);
  EXPECT_DOUBLE_EQ(thresholds.of("conv/other/stem/fp32/auto/b1"), 0.08);
  EXPECT_DOUBLE_EQ(Thresholds("3", fixture("thresholds_v1.yaml")).of("conv/other"), 0.03);
  EXPECT_EQ(thresholds.unused({"relu/other"}).size(), 1U);
}

TEST(Thresholds, MistakesNameTheirPlace) {
  EXPECT_TRUE(contains(input_error([] { Thresholds("0.05", "").usual(); }), "5% or 0.05%"));
  for (const char* bad : {"-5%", "nan", "5%%", "%", "five"}) {
    EXPECT_TRUE(contains(input_error([&] { Thresholds(bad, "").usual(); }), "a percentage")) << bad;
  }
  const Scratch scratch;
  const auto error_of = [&](const std::string& text) {
    return input_error([&] { Thresholds("", scratch.write("t.yaml", text)).usual(); });
  };
  EXPECT_TRUE(contains(error_of("patterns:\n  'a(': 5%"), "t.yaml:2: the pattern 'a('"));
  EXPECT_TRUE(contains(error_of("patterns:\n  a: 5%\n  b: much"), "t.yaml:3"));
  EXPECT_TRUE(contains(error_of("pattern: {}"), "did you mean 'patterns'"));
}

}  // namespace
}  // namespace layer_bench::testing
