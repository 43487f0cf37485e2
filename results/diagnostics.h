#pragma once

#include <span>
#include <string>

#include "results/run.h"

// What a row says about how its layer ran, and which may explain a change in its time.
namespace layer_bench {

// Whichever are known of `engine, kernels, layout, shapes, attributes, dram_bytes, executed_flops,
// occupancy, clock_hz, calls, memory_bound, versions, environment, libraries`. Amounts are here
// only if measured.
Record diagnostics_of(const Row& row, const Record& context);

// The medians of the numbers, rounded; and of the rest, those of the commonest engine.
Record typical_diagnostics(std::span<const Record> of_each_row);

// Some programs record text as the name of a counter, "key:text". Empty if the row has none.
std::string text_in_counter_name(const Row& row, const std::string& key);

// With its op, what tells one layer's work from another's. The first is for a layer that has not
// run.
std::string signature_of(const Value& input_shapes, const Value& attributes);
std::string signature_of(const Record& diagnostics);

}  // namespace layer_bench
