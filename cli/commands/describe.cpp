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
  table.heading = selection_text(variant.stored({}, network.layers));
  print_table(std::cout, table, format);
  return kFine;
}

}  // namespace layer_bench
