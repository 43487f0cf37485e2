#include "benchmarks/measure/graph/memory_plan.h"

#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Placement, NeverLetsTwoThingsThatLiveAtOnceOverlap) {
  Dice dice(8);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Lifetime> all(dice.between(1, 30));
    for (Lifetime& each : all) {
      each = {.bytes = dice.between(0, 3000),
              .first = static_cast<std::size_t>(dice.between(0, 20))};
      each.last = each.first + dice.between(0, 6);
    }
    const Placement placement = place(all);
    const auto end_of = [&](std::size_t i) { return placement.offsets[i] + all[i].bytes; };
    for (std::size_t i = 0; i < all.size(); ++i) {
      ASSERT_EQ(placement.offsets[i] % 256, 0);
      ASSERT_LE(end_of(i), placement.bytes);
      for (std::size_t j = 0; j < i; ++j) {
        const bool meet = all[i].first <= all[j].last && all[j].first <= all[i].last;
        const bool overlap =
            std::max(placement.offsets[i], placement.offsets[j]) < std::min(end_of(i), end_of(j));
        ASSERT_FALSE(meet && overlap) << "trial " << trial;
      }
    }
  }
}

TEST(MemoryPlan, ReusesWhatNoLaterLayerReadsEvenThroughAView) {
  const Sweep sweep = sweep_of(R"(
inputs: {x: [256]}
layers:
  - {name: a, op: relu}
  - {name: view, op: reshape, shape: [256]}
  - {name: b, op: relu}
  - {name: c, op: relu}
  - {name: d, op: relu}
  - {name: e, op: add, from: [d, view]}
  - {name: f, op: relu})");
  const MemoryPlan plan(*schedule_of(variants_of(sweep).at(0), FakeDevice().planner()));
  EXPECT_EQ(Value(plan.bytes_in_use).text(), "[2048,2048,3072,4096,4096,4096,3072]");
  EXPECT_EQ(plan.given_bytes, 1024);
  EXPECT_EQ(plan.placement.bytes, 4096);
}

}  // namespace

}  // namespace layer_bench::testing
