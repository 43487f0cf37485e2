#include "results/network_tables.h"

#include <algorithm>
#include <span>

namespace layer_bench {
namespace {

Record sum_costs(std::span<const Layer> layers) {
  Cost sum;
  std::int64_t bytes = 0;
  double thop_count = 0;
  for (const Layer& layer : layers) {
    const Cost cost = layer.op->cost();
    sum.params = checked_add(sum.params, cost.params);
    sum.macs = checked_add(sum.macs, cost.macs);
    sum.flops = checked_add(sum.flops, cost.flops);
    bytes = checked_add(bytes, cost.bytes());
    thop_count += thop_flops(layer.op->name(), static_cast<double>(cost.macs),
                             static_cast<double>(cost.flops));
  }
  return {{"params", sum.params},
          {"macs", sum.macs},
          {"flops", sum.flops},
          {"bytes", bytes},
          {"thop_gflops", thop_count / 1e9}};
}

Table empty_table(const Network& network, std::vector<std::string> columns) {
  return {.columns = std::move(columns),
          .totals = sum_costs(network.layers),
          .about = {{"network", network.name}, {"dtype", name_of(network.dtype)}}};
}

}  // namespace

double thop_flops(std::string_view op, double macs, double flops) {
  if (op == "dense") return 2 * macs;
  return macs > 0 || op == "batchnorm" ? 2 * (flops - macs) : 0;
}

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
