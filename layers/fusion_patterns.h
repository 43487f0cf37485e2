#pragma once

#include "layers/network.h"

namespace layer_bench {

// Makes one layer of each activation, layer norm, RMS norm and attention that an exporter wrote in
// pieces, as an inference runtime does. It has the name of the last of its `parts`.
void join_patterns(Network& network);

}  // namespace layer_bench
