#include "benchmarks/measure/revisits.h"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "support/statistics.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

constexpr std::int64_t kMebibyte = std::int64_t{1} << 20U;

// ReLUs that bind about that many MiB each.
std::vector<Case> cases_of_sizes(const std::vector<std::int64_t>& mebibytes) {
  std::string yaml = "layers:\n";
  for (std::size_t i = 0; i < mebibytes.size(); ++i) {
    yaml += fmt::format("- {{op: relu, input: [{}]}}\n", (mebibytes[i] * kMebibyte / 8) + i + 1);
  }
  return cases_from(yaml);
}

TEST(RevisitedGroups, KeepTwinsTogetherAndHoldEachCaseOnce) {
  const std::vector<Case> cases = cases_from(R"(layers:
    - {op: relu, for: {n: 1..200}, input: [$n]}
    - {name: twin, op: relu, input: [1]})");
  const std::vector<CaseGroup> groups = groups_to_revisit(cases, true);
  ASSERT_EQ(groups.size(), 3) << "95 such layers fit beside the guests";
  EXPECT_EQ(std::ranges::count(groups.front().cases, 200), 1);
  std::vector<std::size_t> all;
  for (const CaseGroup& group : groups) {
    all.insert(all.end(), group.cases.begin(), group.cases.end());
  }
  std::ranges::sort(all);
  std::vector<std::size_t> expected(cases.size());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(all, expected);
  EXPECT_EQ(groups_to_revisit(cases, false).back().cases.back(), 200);
}

TEST(RevisitedGroups, ALongRunStartsWithASmallOne) {
  const std::vector<CaseGroup> groups =
      groups_to_revisit(cases_of_sizes(std::vector<std::int64_t>(100, 100)), true);
  ASSERT_GT(groups.size(), 2);
  EXPECT_LT(4 * groups[0].effort, groups[1].effort);
}

TEST(RevisitedGroups, AreEnoughForEachOfSeveralDevices) {
  const std::vector<Case> cases = cases_of_sizes(std::vector<std::int64_t>(6, 0));
  EXPECT_EQ(groups_to_revisit(cases, true).size(), 1);
  EXPECT_EQ(groups_to_revisit(cases, true, 2).size(), 6);
}

// A sampler whose times the test gives, by the case and by how often that has been asked for.
class Revisits : public ::testing::Test {
 protected:
  std::vector<Answer> visit(const std::vector<std::int64_t>& mebibytes) {
    const std::vector<Case> cases = cases_of_sizes(mebibytes);
    std::vector<Request> first(cases.size());
    for (std::size_t i = 0; i < first.size(); ++i) first[i].case_index = i;
    return visit_in_turns(cases, first, [&](const Request& request) {
      const std::size_t index = requests.emplace_back(request).case_index;
      Answer answer{.bound_bytes = cases[index].op().cost().bytes(),
                    .samples = {.device_seconds = {1e-5}, .launches = 1}};
      if (request.wants_counters) answer.readings.warnings = {"counted"};
      script(index, asked[index]++, answer);
      if (request.wants_probes) {
        answer.visits = {
            {.seconds = answer.samples.device_seconds.front(), .was_crowded = answer.was_crowded}};
      }
      return answer;
    });
  }

  // The places of a case's first and last request.
  std::pair<std::ptrdiff_t, std::ptrdiff_t> stay_of(std::size_t index) const {
    return {std::ranges::find(requests, index, &Request::case_index) - requests.begin(),
            requests.rend() - 1 -
                std::ranges::find(requests.rbegin(), requests.rend(), index, &Request::case_index)};
  }

  std::function<void(std::size_t index, int times_asked, Answer&)> script = [](auto&&...) {};
  std::vector<Request> requests;
  std::map<std::size_t, int> asked;
};

TEST_F(Revisits, TakeTurnsAndCountOnceAKernelHasSettled) {
  script = [](std::size_t index, int /*times*/, Answer& answer) {
    if (index == 2) answer = {.outcome = Outcome::kSkipped};
  };
  const std::vector<Answer> answers = visit({0, 0, 0});
  EXPECT_GT(stay_of(0).second, stay_of(1).first + 5);
  EXPECT_GE(answers[0].samples.launches, 5);
  EXPECT_EQ(std::ranges::count(requests, true, &Request::wants_counters), 2);
  EXPECT_FALSE(requests.front().wants_counters);
  EXPECT_EQ(answers[0].readings.warnings, Strings{"counted"});
  EXPECT_EQ(answers[2].outcome, Outcome::kSkipped);
  EXPECT_EQ(asked[2], 1);
}

TEST_F(Revisits, LeaveOutTheTimesBeforeAKernelHasSettled) {
  script = [](std::size_t /*index*/, int times, Answer& answer) {
    answer.samples.device_seconds = {1e-5 * std::max(1, 5 - times)};
  };
  EXPECT_EQ(std::ranges::max(visit({0}).front().samples.device_seconds), 1e-5);
}

TEST_F(Revisits, LeaveOutAVisitThatHadToBindAgain) {
  script = [](std::size_t /*index*/, int times, Answer& answer) {
    answer.was_just_bound = times == 5;
    if (answer.was_just_bound) answer.samples.device_seconds = {9};
  };
  const Answer answer = visit({0}).front();
  EXPECT_EQ(std::ranges::max(answer.samples.device_seconds), 1e-5);
  EXPECT_EQ(answer.readings.warnings, Strings{"counted"});
}

TEST_F(Revisits, KeepTheMedianAndTheQuietTimeOfANoisyCase) {
  script = [](std::size_t /*index*/, int times, Answer& answer) {
    answer.samples.device_seconds = {times % 4 == 2 ? 1e-5 : 2e-5};
  };
  const Answer answer = visit({0}).front();
  EXPECT_EQ(median(answer.samples.device_seconds), 2e-5);
  const QuietTime quiet = answer.quiet.value_or(QuietTime());
  EXPECT_EQ(quiet.seconds, 1e-5);
  EXPECT_EQ(quiet.visits, (asked[0] + 1) / 4);
  EXPECT_EQ(quiet.all_visits, asked[0] - 1);
}

TEST_F(Revisits, CountSamplesThatWaitedOnlyForWantOfOthers) {
  script = [](std::size_t index, int times, Answer& answer) {
    answer.was_crowded = index == 1 || times == 3;
    if (answer.was_crowded) answer.samples.device_seconds = {9};
  };
  const std::vector<Answer> answers = visit({0, 0});
  EXPECT_EQ(std::ranges::max(answers[0].samples.device_seconds), 1e-5);
  EXPECT_FALSE(answers[0].was_crowded);
  EXPECT_TRUE(answers[1].was_crowded);
  EXPECT_GE(answers[1].samples.launches, 5);
  EXPECT_FALSE(answers[1].quiet.has_value());
}

TEST_F(Revisits, AFailureAtALaterVisitIsTheAnswer) {
  script = [](std::size_t index, int times, Answer& answer) {
    if (index == 0 && times == 3) answer.outcome = Outcome::kFailed;
  };
  const std::vector<Answer> answers = visit({0, 0});
  EXPECT_EQ(answers[0].outcome, Outcome::kFailed);
  EXPECT_EQ(asked[0], 4);
  EXPECT_EQ(answers[1].outcome, Outcome::kMeasured);
}

TEST_F(Revisits, OneInterruptionDoesNotEndAQuickKernelsBursts) {
  script = [](std::size_t /*index*/, int times, Answer& answer) {
    if (times == 0) answer.samples.device_seconds = {4e-3};
  };
  visit({0});
  EXPECT_EQ(requests.back().rule.launches, 0);
}

TEST_F(Revisits, NeverHoldMoreThanTheCacheAndSpreadTheSmallCasesOverAll) {
  Dice dice(20);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<std::int64_t> sizes{0};
    for (int i = 0; i < 40; ++i) sizes.push_back(dice.between(1, i % 8 == 0 ? 400 : 60));
    requests.clear();
    for (const Answer& answer : visit(sizes)) EXPECT_GE(answer.samples.launches, 5);

    std::vector<std::int64_t> bytes_at(requests.size());
    std::ptrdiff_t last_binding = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const auto [first, last] = stay_of(i);
      last_binding = std::max(last_binding, first);
      for (std::ptrdiff_t at = first; at <= last; ++at) {
        bytes_at[at] += (sizes[i] * kMebibyte) + LayerCache::kOverheadBytes;
      }
    }
    EXPECT_LE(std::ranges::max(bytes_at), LayerCache::kDefaultCapacity);
    EXPECT_GT(stay_of(0).second, last_binding);
  }
}

TEST_F(Revisits, ACaseWithAHugeWorkspaceIsMeasuredAtOnce) {
  script = [](std::size_t index, int /*times*/, Answer& answer) {
    if (index == 1) answer.bound_bytes = 4096 * kMebibyte;
  };
  visit({0, 0, 0});
  EXPECT_EQ(stay_of(1).second - stay_of(1).first + 1, asked[1]);
}

TEST(LayerCache, KeepsAResidentWhileGuestsComeAndGo) {
  const std::vector<Case> cases = cases_from("layers: [{op: relu, for: {n: 1..4}, input: [$n]}]");
  FakeDevice device;
  LayerCache cache(device, 5'000'000);
  cache.layer_for(cases[0], "", true);
  for (const int index : {1, 2, 3, 0}) cache.layer_for(cases[index]);
  EXPECT_EQ(device.plans, 4);
}

}  // namespace
}  // namespace layer_bench::testing
