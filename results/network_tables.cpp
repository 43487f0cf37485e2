#include "results/network_tables.h"

#include <algorithm>
#include <map>
#include <span>

#include "support/groups.h"

namespace layer_bench {
namespace {

std::int64_t count_unknown(std::span<const Layer> layers) {
  return std::ranges::count_if(layers,
                               [](const Layer& layer) { return !layer.op->has_known_cost(); });
}

Record sum_costs(std::span<const Layer> layers) {
  Cost sum;
  std::int64_t bytes = 0;
  double thop_count = 0;
  for (const Layer& layer : layers) {
    const Cost cost = layer.op->cost();
    const auto add = [&](std::int64_t& total, std::int64_t each) {
      total = checked_add(total, checked_multiply(layer.calls, each));
    };
    sum.params = checked_add(sum.params, checked_multiply(layer.copies, cost.params));
    add(sum.macs, cost.macs);
    add(sum.flops, cost.flops);
    add(bytes, cost.bytes());
    thop_count += static_cast<double>(layer.calls) * thop_flops(layer.op->name(),
                                                                static_cast<double>(cost.macs),
                                                                static_cast<double>(cost.flops));
  }
  return {{"params", sum.params},
          {"macs", sum.macs},
          {"flops", sum.flops},
          {"bytes", bytes},
          {"thop_gflops", thop_count / 1e9},
          {"left_out", count_unknown(layers)}};
}

Table empty_table(const Network& network, std::vector<std::string> columns) {
  return {.columns = std::move(columns),
          .totals = sum_costs(network.layers),
          .about = {{"network", network.name}, {"dtype", name_of(network.dtype)}},
          .caption = remark_on_totals(network.layers)};
}

}  // namespace

double thop_flops(std::string_view op, double macs, double flops) {
  if (op == "dense") return 2 * macs;
  return macs > 0 || op == "batchnorm" ? 2 * (flops - macs) : 0;
}

std::string remark_on_totals(std::span<const Layer> layers) {
  std::vector<std::string> remarks;
  if (std::ranges::any_of(layers, [](const Layer& layer) { return layer.calls > 1; })) {
    remarks.emplace_back("The total counts each layer's work as often as its calls.");
  }
  if (std::ranges::count(layers, 0, &Layer::copies) > 0) {
    remarks.emplace_back("Its parameters count tied weights once.");
  }
  const std::int64_t unknown = count_unknown(layers);
  if (unknown > 0) {
    remarks.push_back("The total leaves out " + counted(unknown, "unsupported layer") + ".");
  }
  if (const std::int64_t known = count_missing(layers) - unknown; known > 0) {
    remarks.push_back("It counts the cost of " + counted(known, "layer") + " that no kernel runs.");
  }
  return join(remarks, " ");
}

Total runnable_total(const Variant& variant, std::span<const Layer> layers) {
  std::map<std::string, LayerTime> times;
  for (const Layer& layer : layers) {
    times[layer.name] =
        LayerTime::of(layer.op->why_missing().empty() ? Outcome::kMeasured : Outcome::kSkipped, 0);
  }
  return total_of(variant, [&](const Member& member) { return times[member.layer]; });
}

void add_remarks(const Variant& variant, const Total& total, Table& table) {
  List phases;
  for (const PhaseTotal& phase : total.phases) {
    phases.emplace_back(Record{{"name", phase.name}, {"coverage", phase.coverage}});
  }
  if (!phases.empty()) table.about.emplace_back("phases", phases);
  if (!variant.remarks.empty()) table.about.emplace_back("remarks", variant.remarks);
  if (!variant.assumed.empty()) table.about.emplace_back("assumed", variant.assumed);
  for (const std::string& remark : remarks_on_total(variant, total, nullptr)) {
    table.caption += (table.caption.empty() ? "" : "\n") + remark;
  }
}

Table layer_table(const Network& network) {
  Table table =
      empty_table(network, {"name", "op", "module", "input_shapes", "output_shapes", "attributes",
                            "params", "macs", "flops", "bytes", "source_name", "calls"});
  if (std::ranges::count(network.layers, 1, &Layer::calls) == std::ssize(network.layers)) {
    table.columns_for_people = {table.columns.begin(), table.columns.end() - 1};
  }
  for (const Layer& layer : network.layers) table.rows.push_back(describe_layer(layer));
  return table;
}

Table module_table(const Network& network) {
  Table table = empty_table(
      network, {"module", "type", "params", "macs", "flops", "bytes", "thop_gflops", "left_out"});
  if (count_unknown(network.layers) == 0) {
    table.columns_for_people = {table.columns.begin(), table.columns.end() - 1};
  }
  Groups<std::vector<Layer>> modules;
  for (const Layer& layer : network.layers) modules[layer.module].push_back(layer);
  for (const auto& [name, layers] : modules) {
    append(table.rows.emplace_back(Record{{"module", name}, {"type", layers.front().module_type}}),
           sum_costs(layers));
  }
  return table;
}

}  // namespace layer_bench
