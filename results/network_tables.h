#pragma once

#include "layers/network.h"
#include "results/table.h"
#include "results/totals.h"

// The shapes and costs of a network, which need no run.
namespace layer_bench {

Table layer_table(const Network& network);

// A row for each top-level block, and for each layer outside one.
Table module_table(const Network& network);

// As YOLOv5 prints them, from the thop package of 2021: it doubles a count in which a convolution's
// bias add is 1, a batch norm's element 2, and the other ops here nothing.
double thop_flops(std::string_view op, double macs, double flops);

// What a run of those layers of the variant would cover. It has no time.
Total runnable_total(const Variant& variant, std::span<const Layer> layers);

// Gives the table the coverage of each phase, and what was assumed.
void add_remarks(const Variant& variant, const Total& total, Table& table);

// What a total over them counts more than once, or not at all; empty if nothing.
std::string remark_on_totals(std::span<const Layer> layers);

}  // namespace layer_bench
