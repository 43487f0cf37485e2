#pragma once

#include "importers/networks/imported_network.h"
#include "importers/traces/calls.h"

namespace layer_bench::traces {

// Those that one step has. The network has their entries, in this order.
std::vector<const Calls*> calls_of_a_step(const Trace& trace);

ImportedNetwork network_of(const Trace& trace);

// Throws InputError, also for a trace without shapes.
ImportedNetwork read_network_of_trace(const std::string& path);

}  // namespace layer_bench::traces
