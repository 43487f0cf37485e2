#pragma once

#include "results/run.h"

namespace layer_bench {

// Gives variants to a run that has none: one of the first release, whose rows name their variants,
// or another program's. Nothing else in the program takes a name apart.
void infer_variants(Run& run);

// An imported row's layer, whose work is its own time.
Member imported_member(const Row& row);

}  // namespace layer_bench
