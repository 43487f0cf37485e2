#include <iostream>

#include "cli/commands.h"
#include "importers/selection.h"
#include "results/network_tables.h"

namespace layer_bench {

ExitStatus describe_command(const DescribeOptions& options) {
  const auto format = parse_enum<TableFormat>(options.format);
  const Network network = load_one_variant("describe", options.sweep).second;
  print_table(std::cout, options.by == "module" ? module_table(network) : layer_table(network),
              format);
  return kFine;
}

}  // namespace layer_bench
