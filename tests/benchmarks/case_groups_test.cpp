#include "benchmarks/cases/case_groups.h"

#include <map>

#include "tests/support/checks.h"
#include "tests/support/dice.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Spread, LeavesNoPartMoreThanOneBatchAheadOfAnother) {
  Dice dice(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<CaseGroup> groups(dice.between(1, 40));
    for (CaseGroup& group : groups) group.effort = dice.between(1, 1000);
    std::vector<std::int64_t> loads(dice.between(1, 8));
    const std::vector<std::size_t> parts = spread(groups, loads.size());
    for (std::size_t i = 0; i < parts.size(); ++i) loads.at(parts[i]) += groups[i].effort;
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads),
              std::ranges::max(groups, {}, &CaseGroup::effort).effort);
  }
}

TEST(ShardsOf, KeepsIdenticalLayersTogetherAndALargeOneAlone) {
  const std::vector<Case> cases = cases_from(R"(
layers:
  - {op: relu, for: {n: [1, 2, 3, 2, 1]}, input: [$n]}
  - {op: dense, input: [1024, 4096], channels: 4096})");
  const std::vector<std::size_t> expected{1, 2, 1, 2, 1, 0};
  EXPECT_EQ(shards_of(cases, 3, true), expected);
  EXPECT_EQ(shards_of(cases, 3, false), expected);
}

}  // namespace
}  // namespace layer_bench::testing
