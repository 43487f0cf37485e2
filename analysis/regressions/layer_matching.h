#pragma once

#include <optional>
#include <utility>

#include "results/summary.h"

namespace layer_bench {

struct MatchedSide {
  const Variant& variant;
  const CaseIndex& cases;
  bool is_trace;  // the run is a trace's own, whatever its variant says
};

// An importer names layers by their order where its file does not, and may name them otherwise in a
// later release. So layers of imported networks are matched by op and shape too.
//
// This gives copies of the two variants, in which members that go together have the same `layer`,
// and no others do. A member that stands for several of the other side's is split, with its calls.
// There are none if neither network was imported, or if the names already match.
std::optional<std::pair<Variant, Variant>> match_layers(const MatchedSide& before,
                                                        const MatchedSide& after);

}  // namespace layer_bench
