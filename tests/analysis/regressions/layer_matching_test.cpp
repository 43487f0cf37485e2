#include "analysis/regressions/layer_matching.h"

#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

// Its layers differ in shape, and have those calls.
Variant variant_with_calls(const Shape& calls, std::optional<Framework> framework) {
  Variant variant{.framework = framework};
  for (const std::int64_t count : calls) {
    const std::string name = "dense" + std::to_string(variant.layers.size());
    variant.layers.push_back({.layer = name, .op = "dense", .calls = count, .signature = name});
  }
  return variant;
}

Shape old_calls_after_matching(const Shape& before, const Shape& after,
                               std::optional<Framework> old_framework = std::nullopt) {
  const CaseIndex none;
  const Variant old_variant = variant_with_calls(before, old_framework);
  const Variant new_variant = variant_with_calls(after, Framework::kPyTorch);
  const auto copies = match_layers({old_variant, none, false}, {new_variant, none, false});
  Shape calls;
  for (const Member& member : (copies ? copies->first : old_variant).layers) {
    calls.push_back(member.calls);
  }
  return calls;
}

TEST(LayerMatching, ARunThatCountedAllOfATracesStepsIsTakenForOne) {
  EXPECT_EQ(old_calls_after_matching({5, 10, 15}, {1, 2, 3}), (Shape{1, 2, 3}));
  EXPECT_EQ(old_calls_after_matching({5, 10, 15}, {1, 2, 1}), (Shape{1, 2, 3}));
  EXPECT_EQ(old_calls_after_matching({2, 4, 3}, {1, 2, 3}), (Shape{2, 4, 3}));
  EXPECT_EQ(old_calls_after_matching({2, 4}, {1, 2}, Framework::kPyTorch), (Shape{2, 4}));
}

}  // namespace
}  // namespace layer_bench::testing
