#include "results/network_tables.h"

#include <algorithm>
#include <span>

namespace layer_bench {
namespace {

// As YOLOv5 prints them, from the thop package of 2021: it doubles a count in which a convolution's
// bias add is 1, a batch norm's element 2, and the other ops here nothing.
double thop_gflops(std::span<const Layer> layers) {
  double count = 0;
  for (const Layer& layer : layers) {
    const Cost cost = layer.op->cost();
    if (layer.op->name() == "dense") {
      count += static_cast<double>(cost.macs);
    } else if (cost.macs > 0 || layer.op->name() == "batchnorm") {
      count += static_cast<double>(cost.flops - cost.macs);
    }
  }
  return 2 * count / 1e9;
}

Record sum_costs(std::span<const Layer> layers) {
  Cost sum;
  std::int64_t bytes = 0;
  for (const Layer& layer : layers) {
    const Cost cost = layer.op->cost();
    sum.params = checked_add(sum.params, cost.params);
    sum.macs = checked_add(sum.macs, cost.macs);
    sum.flops = checked_add(sum.flops, cost.flops);
    bytes = checked_add(bytes, cost.bytes());
  }
  return {{"params", sum.params},
          {"macs", sum.macs},
          {"flops", sum.flops},
          {"bytes", bytes},
          {"thop_gflops", thop_gflops(layers)}};
}

Table empty_table(const Network& network, std::vector<std::string> columns) {
  return {.columns = std::move(columns),
          .totals = sum_costs(network.layers),
          .about = {{"network", network.name}, {"dtype", name_of(network.dtype)}}};
}

}  // namespace

Table layer_table(const Network& network) {
  Table table =
      empty_table(network, {"name", "op", "module", "input_shapes", "output_shapes", "attributes",
                            "params", "macs", "flops", "bytes", "source_name"});
  for (const Layer& layer : network.layers) table.rows.push_back(describe_layer(layer));
  return table;
}

Table module_table(const Network& network) {
  Table table =
      empty_table(network, {"module", "type", "params", "macs", "flops", "bytes", "thop_gflops"});
  for (auto first = network.layers.begin(); first != network.layers.end();) {
    const auto end = std::find_if(first, network.layers.end(), [&](const Layer& layer) {
      return layer.module != first->module;
    });
    Record row{{"module", first->module}, {"type", first->module_type}};
    append(row, sum_costs({first, end}));
    table.rows.push_back(row);
    first = end;
  }
  return table;
}

}  // namespace layer_bench
