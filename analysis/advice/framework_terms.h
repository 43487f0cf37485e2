#pragma once

#include <optional>
#include <string>

#include "layers/provenance.h"

namespace layer_bench {

// How a user of that framework makes a change, as a sentence after a space; empty if there is no
// framework, or no way. `kind` is that of a piece of advice or of a finding, and `value` the layout
// or the dtype.
std::string in_terms_of(std::optional<Framework> framework, const std::string& kind,
                        const std::string& value = "");

}  // namespace layer_bench
