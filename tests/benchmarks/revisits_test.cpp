#include "benchmarks/measure/revisits.h"

#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Revisits, GroupsFitTheCacheAndKeepTwinsTogether) {
  const std::vector<Case> cases = cases_from(R"(layers:
    - {name: a, op: relu, input: [30000000]}
    - {name: b, op: relu, input: [30000001]}
    - {name: twin, op: relu, input: [30000000]}
    - {name: small, op: relu, input: [10]})");
  using Groups = std::vector<std::vector<std::size_t>>;
  EXPECT_EQ(groups_to_revisit(cases, true), (Groups{{0, 2}, {1, 3}}));
  EXPECT_EQ(groups_to_revisit(cases, false), (Groups{{0}, {1}, {2, 3}}));
}

TEST(Revisits, TakeTurnsAndPoolOnlyTheSamplesThatCount) {
  std::vector<std::size_t> order;
  const std::vector<Request> requests{{.case_index = 0}, {.case_index = 1}, {.case_index = 2}};
  const std::vector<Answer> answers = visit_in_turns(requests, [&](const Request& request) {
    order.push_back(request.case_index);
    if (request.case_index == 2) return Answer{.outcome = Outcome::kSkipped};
    const bool is_crowded = request.case_index == 1 || order.size() == 4;
    const double seconds = request.wants_counters || is_crowded ? 9 : 1;
    Answer answer{.samples = {.device_seconds = {seconds}, .launches = 1},
                  .was_crowded = is_crowded};
    if (request.wants_probes) answer.visits = {{.seconds = seconds, .was_crowded = is_crowded}};
    return answer;
  });
  EXPECT_EQ(std::vector(order.begin(), order.begin() + 7),
            (std::vector<std::size_t>{0, 1, 2, 0, 1, 0, 1}));
  EXPECT_EQ(answers[0].samples.device_seconds, std::vector(answers[0].visits.size() - 1, 1.0));
  EXPECT_FALSE(answers[0].was_crowded);
  EXPECT_TRUE(answers[1].was_crowded);
  EXPECT_EQ(answers[1].samples.launches, std::ssize(answers[1].visits));
  EXPECT_EQ(answers[2].outcome, Outcome::kSkipped);
}

}  // namespace
}  // namespace layer_bench::testing
