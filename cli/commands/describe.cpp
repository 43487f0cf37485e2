#include <iostream>

#include "cli/commands.h"
#include "importers/selection.h"
#include "results/network_tables.h"
#include "results/totals.h"

namespace layer_bench {

ExitStatus describe_command(const DescribeOptions& options) {
  const auto format = parse_enum<TableFormat>(options.format);
  const auto [variant, network] = load_one_variant("describe", options.sweep);
  Table table = options.by == "module" ? module_table(network) : layer_table(network);
  const Variant stored = variant.stored({}, network.layers);
  const Total total = runnable_total(stored, network.layers);
  table.heading = selection_text(stored);
  table.totals.emplace_back("coverage", total.coverage);
  if (total.left_out > 0) table.caption += " A run would be a part: " + total.lacks + ".";
  add_remarks(stored, total, table);
  print_table(std::cout, table, format);
  return kFine;
}

}  // namespace layer_bench
