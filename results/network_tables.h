#pragma once

#include "layers/network.h"
#include "results/table.h"

// The shapes and costs of a network, which need no run.
namespace layer_bench {

Table layer_table(const Network& network);

// A row for each top-level block, and for each layer outside one.
Table module_table(const Network& network);

}  // namespace layer_bench
