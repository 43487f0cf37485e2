#pragma once

#include <functional>
#include <optional>

#include "importers/onnx/translation.h"

// A symbolic size that nobody gave starts at a usual value. If the model then refuses it, the two
// sizes that disagree say which value it needs.
namespace layer_bench::onnx {

// Of a node that was refused. None if its sizes are not the cause, as far as can be seen.
std::optional<Misfit> misfit_of(const Translation& node);

// Changes those sizes of the point, which are tried in that order, for as long as a change takes
// the conversion further. `misfit_at` gives a point's first misfit.
Record solve_sizes(Record point, const std::vector<std::string>& free_sizes, Misfit first,
                   const std::function<std::optional<Misfit>(const Record&)>& misfit_at);

}  // namespace layer_bench::onnx
