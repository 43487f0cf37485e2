#include <iostream>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "results/network_tables.h"

namespace layer_bench {

ExitStatus describe_command(const DescribeOptions& options) {
  const auto format = parse_enum<TableFormat>(options.format);
  if (options.sweep.networks.empty() && options.sweep.layers.empty()) {
    throw InputError("describe needs a network's name or file, or --layer");
  }
  const std::vector<Variant> variants = variants_of(load_selection(options.sweep).sweep);
  if (variants.size() != 1) {
    throw InputError("describe takes one network, and one value of each option");
  }
  const Network& network = *variants.front().network;
  print_table(std::cout, options.by == "module" ? module_table(network) : layer_table(network),
              format);
  return kFine;
}

}  // namespace layer_bench
