#include <iostream>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "results/network_tables.h"

namespace layer_bench {

ExitStatus describe_command(const DescribeOptions& options) {
  const auto format = parse_enum<TableFormat>(options.format);
  const Variant variant = load_one_variant("describe", options.sweep).first;
  const Network& network = *variant.network;
  print_table(std::cout, options.by == "module" ? module_table(network) : layer_table(network),
              format);
  return kFine;
}

}  // namespace layer_bench
