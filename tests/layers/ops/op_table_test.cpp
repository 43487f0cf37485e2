#include "layers/ops/op_table.h"

#include <set>

#include "layers/ops/visit.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

// Each backend's tests fail on a sample that it refuses, so an op cannot go without a mapping.
TEST(OpTable, HasASampleLayerForEveryOpThatRuns) {
  std::set<std::string> covered{"reshape", "unsupported"};  // these have no kernel
  for (const std::string& fields : sample_layers()) covered.insert(op_from(fields)->name());
  for (const std::string& name : op_names()) {
    EXPECT_TRUE(covered.contains(name)) << "add a " << name << " to " << sample_layers_file();
  }
}

TEST(OpTable, HasARowForEveryFunctionOfTheKernels) {
  std::set<MapFunction> functions;
  for (const std::string& fields : sample_layers()) {
    const auto op = op_from(fields);
    if (const auto* map = dynamic_cast<const Elementwise*>(op.get())) {
      functions.insert(map->function());
    }
  }
  EXPECT_EQ(functions.size(), static_cast<std::size_t>(MapFunction::kCount));
}

TEST(OpTable, FindsEachOpByEachOfItsSynonyms) {
  for (const OpKind& kind : op_kinds()) {
    EXPECT_EQ(&find_op_kind(kind.name), &kind);
    for (const std::string& word : parts_of(kind.names.synonyms, ' ')) {
      EXPECT_EQ(find_op_kind(word).name, kind.name) << word;
    }
  }
}

TEST(OpTable, GivesEachForeignOperatorToOneOp) {
  for (const auto format : {&OpNames::onnx, &OpNames::aten}) {
    std::set<std::string> seen;
    for (const OpKind& kind : op_kinds()) {
      for (const std::string& word : parts_of(kind.names.*format, ' ')) {
        EXPECT_TRUE(seen.insert(word).second) << word;
      }
    }
  }
}

TEST(VisitOp, FailsOnAClassThatIsNotListed) {
  class Unlisted final : public CopyingOp {
   public:
    Unlisted() : CopyingOp(TensorSpec{.shape = {1}}) {}
    std::string name() const override { return "unlisted"; }
    Expected reference(const InputValues& /*values*/, std::size_t /*output*/,
                       const Index& /*index*/) const override {
      return {};
    }
  };
  EXPECT_THROW(visit_op(Unlisted(), [](const Op& op) { return op.name(); }), std::logic_error);
}

}  // namespace
}  // namespace layer_bench::testing
